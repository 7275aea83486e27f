name: First test

variables:
  base: BASE_URL # for one run: --var base=...

scenarios:
  - name: visit
    executor: { type: constant-vus, vus: 5, duration: 10s }
    steps:
      - name: Home page
        request: { method: GET, url: "{{base}}/" }
        checks:
          - { type: status, value: 200 }
        # Keep a value for later steps, which use it as {{id}}:
        # extract:
        #   - { var: id, from: jsonpath, expr: "$.items[0].id" }
        thinkTime: { min: 200ms, max: 800ms }

# Built in besides these: under 1% of requests fail, and over 99% of checks pass.
criteria:
  - { metric: req_duration, expr: "p(95)<500" }
