# Setup, a login that repeats, parallel requests, a loop, a condition, polling and a custom metric.
#   loadline try examples/flow.yaml
name: reports
variables:
  base: http://127.0.0.1:8081
metrics:
  polls: counter

setup:
  - name: Find the users
    request: { url: /users }
    extract:
      - { var: userIds, expr: "$[*].id", match: all }

scenarios:
  - executor: { type: per-vu-iterations, vus: 3, iterations: 4 }
    steps:
      - name: Sign in
        every: 10m
        measured: false
        request: { method: POST, url: /api/login }
        extract: { token: $.token }

      - parallel:
          - { name: Home page, request: { url: / } }
          - name: Catalogue
            request: { url: /api/products, auth: { token: "{{token}}" } }
            extract: { total: $.meta.total }

      - when: total > 10
        name: Second page
        request: { url: "/api/products?page=2" }

      - loop:
          each: "{{userIds}}"
          as: userId
          steps:
            - request: { url: "/users/{{userId}}" }

      - name: Ask for a report
        request: { method: POST, url: /api/jobs }
        extract: { job: $.id }

      - name: Wait for the report
        request: { url: "/api/jobs/{{job}}" }
        poll: { until: response.status == "DONE", every: 50ms, timeout: 20s }
        extract: { attempts: $.polls }
        record: { polls: "{{attempts}}" }

criteria:
  - { metric: polls, expr: count<=36 }
