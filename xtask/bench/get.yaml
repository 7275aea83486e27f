name: One GET
scenarios:
  - name: ping
    executor: { type: constant-vus, vus: $VUS, duration: $DURATION }
    steps:
      - request: { url: "$URL/ping" }
