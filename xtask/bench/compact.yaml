name: Three steps, compact style
baseURL: $URL
load: { executor: constant-vus, vus: $VUS, duration: $DURATION }
betweenRequests: "0"
scenarios:
  - name: flow
    steps:
      - name: login
        post: /login
        json: { user: "user-${__vu}" }
        capture: { token: token }
        expect: [200]
      - name: list
        get: /products
        headers: { Authorization: "Bearer ${token}" }
        capture: { id: items.0.id }
        expect: [200]
      - name: product
        get: /products/${id}
        expect: [200]
