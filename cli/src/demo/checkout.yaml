name: Checkout
variables: { base: "$SHOP" }
scenarios:
  - name: checkout
    executor: { type: constant-vus, vus: 8, duration: 2s }
    steps:
      - name: Log in
        request:
          method: POST
          url: "{{base}}/api/login"
          body: { type: json, content: '{"email": "customer{{__VU}}@example.com"}' }
        extract: [{ var: token, from: jsonpath, expr: $.token }]
        checks: [{ type: status, value: 200 }]
      - name: List products
        request:
          url: "{{base}}/api/products"
          headers: [{ key: Authorization, value: "Bearer {{token}}" }]
        extract: [{ var: product, from: jsonpath, expr: "$.items[0].id" }]
        checks: [{ type: status, value: 200 }]
      - name: Place an order
        request:
          method: POST
          url: "{{base}}/api/orders"
          headers: [{ key: Authorization, value: "Bearer {{token}}" }]
          body: { type: json, content: '{"productId": "{{product}}"}' }
        checks: [{ type: status, value: 201 }]
