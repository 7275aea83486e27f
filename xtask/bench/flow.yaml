name: Three steps, full style
variables: { base: "$URL" }
scenarios:
  - name: flow
    executor: { type: constant-vus, vus: $VUS, duration: $DURATION }
    steps:
      - name: login
        request:
          method: POST
          url: "{{base}}/login"
          body: { type: json, content: '{"user":"user-{{__VU}}"}' }
        extract: [{ var: token, from: jsonpath, expr: $.token }]
        checks: [{ type: status, value: 200 }]
      - name: list
        request:
          url: "{{base}}/products"
          headers: [{ key: Authorization, value: "Bearer {{token}}" }]
        extract: [{ var: id, from: jsonpath, expr: "$.items[0].id" }]
        checks: [{ type: status, value: 200 }]
      - name: product
        request: { url: "{{base}}/products/{{id}}" }
        checks: [{ type: status, value: 200 }]
