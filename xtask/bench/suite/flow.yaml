tests:
  - name: flow
    steps:
      - name: login
        http:
          method: POST
          url: "{{base}}/login"
          headers: { Content-Type: application/json }
          body: { type: raw, payload: '{"user":"user-{{__VU}}"}' }
          response: { variables: { token: "jq: .response.token" } }
        assertions: [status_code == 200]
      - name: list
        http:
          url: "{{base}}/products"
          headers: { Authorization: "Bearer {{token}}" }
          response: { variables: { id: "jq: .response.items[0].id" } }
        assertions: [status_code == 200]
      - name: product
        http: { url: "{{base}}/products/{{id}}" }
        assertions: [status_code == 200]
