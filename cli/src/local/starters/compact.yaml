name: First test
baseURL: BASE_URL # for one run: --var base=...

load: { executor: constant-vus, vus: 5, duration: 10s }
betweenRequests: 200ms-800ms

scenarios:
  - name: visit
    steps:
      - name: home page
        get: /
        expect: [200]
        # Keep a value for later steps, which use it as ${id}:
        # capture: { id: items.0.id }

thresholds:
  - { metric: http_req_duration, stat: p95, op: "<", value: 500 }
