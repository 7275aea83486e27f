name: A fixed number of requests
scenarios:
  - name: ping
    executor: { type: shared-iterations, vus: $VUS, iterations: $REQUESTS, maxDuration: 1h }
    steps:
      - request: { url: "$URL/ping" }
