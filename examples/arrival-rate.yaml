# Two scenarios at once: a fixed arrival rate that takes its searches from a data file, and a later burst.
#   loadline run examples/arrival-rate.yaml --scale 2
name: search-rate
variables:
  base: http://127.0.0.1:8081
data:
  searches: { file: data/searches.csv, order: random }
warmUp: 1s
seed: 7

scenarios:
  - name: search
    executor: { type: constant-arrival-rate, rate: 40, duration: 6s, maxVUs: 100 }
    steps:
      - request:
          url: /api/products
          query: { q: "{{searches.word}}", page: "{{searches.page}}" }
        checks: [status_code == 200]

  - name: sign-ups
    startTime: 2s
    executor: { type: shared-iterations, vus: 4, iterations: 20 }
    steps:
      - name: Sign up
        request:
          url: /users
          body:
            content: { name: "{{fake.name}}", email: "{{fake.email}}" }
        checks: [status_code == 201]

criteria:
  - { metric: req_latency, expr: p(95)<1000, filter: { scenario: search } }
  - { metric: req_failed, expr: rate<0.05, type: activeValue, window: 2s }
