tests:
  - name: home
    tags: [smoke]
    steps:
      - name: open the home page
        http:
          url: "{{baseurl}}/"
          method: GET
          # Keep a value for later steps, which use it as {{id}}:
          # response:
          #   variables: { id: "jq: .response.items[0].id" }
        assertions:
          - status_code == 200
          - duration_ms < 2000
