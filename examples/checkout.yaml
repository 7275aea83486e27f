# The full form. Start the sample shop with `loadline shop`, then:
#   loadline run examples/checkout.yaml --confirm-writes
name: checkout
variables:
  base: http://127.0.0.1:8081
  password: correct-horse
environments:
  preview:
    variables: { base: "http://127.0.0.1:8082" }

scenarios:
  - name: buy
    executor:
      type: ramping-vus
      stages:
        - { duration: 2s, target: 10 }
        - { duration: 6s, target: 10 }
    steps:
      - name: Sign in
        once: true
        request:
          method: POST
          url: "{{base}}/api/login"
          body:
            content: { email: "shopper{{__VU}}@example.com", password: "{{password}}" }
        extract:
          - { var: token, expr: $.token }
        checks:
          - { type: status, value: 200 }

      - name: Browse
        request:
          url: "{{base}}/api/products"
          query: { page: "{{$randInt 1 6}}" }
          auth: { token: "{{token}}" }
        extract:
          - { var: productId, expr: "$.items[*].id", match: random }
        checks:
          - { type: status, value: 200 }
          - { type: jsonPath, path: $.meta.total, op: gt, value: 0 }
        thinkTime: 100ms-300ms

      - name: Order
        request:
          method: POST
          url: "{{base}}/api/orders"
          auth: { token: "{{token}}" }
          headers: { Idempotency-Key: "{{$uuid}}" }
          body:
            content: { productId: "{{productId | number}}", quantity: 1 }
          modifiesData: true
        checks:
          - { type: status, value: 201 }
          - response.productId == productId

criteria:
  - { metric: req_duration, expr: p(95)<1000 }
  - { metric: req_duration, expr: p(99)<2000, filter: { step: order } }
