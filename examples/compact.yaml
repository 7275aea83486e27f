# The compact style: one population, split between the scenarios by weight.
#   loadline run examples/compact.yaml
name: window-shopping
baseURL: http://127.0.0.1:8081

load: { executor: constant-vus, vus: 8, duration: 6s }
betweenRequests: 100ms-300ms

thresholds:
  - { metric: http_req_duration, stat: p95, op: "<", value: 1000 }

scenarios:
  - name: look around
    weight: 3
    vars: { shelf: books }
    steps:
      - get: /api/products
        query: { category: "${shelf}" }
        expect: [200]
        capture: { first: items.0.id }
      - think: 200ms-500ms
      - get: /api/products/${first}
        expect: [200]

  - name: sign in
    steps:
      - post: /api/login
        json: { email: "visitor${__vu}@example.com" }
        expect: [200]
