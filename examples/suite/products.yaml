tests:
  - name: a listed product can be opened
    tags: [smoke]
    steps:
      - name: list products
        http:
          url: "{{base}}/api/products"
          headers: { Authorization: "Bearer {{token}}" }
          response:
            variables:
              first: "jq: .response.items[0].id"
        assertions:
          - status_code == 200
          - response.items.length > 0
      - name: open product
        http:
          url: "{{base}}/api/products/{{first}}"
        assertions:
          - response.id == first

  - name: search finds each kind
    table:
      - { word: lamp, category: home }
      - { word: atlas, category: books }
    steps:
      - name: search
        http:
          url: "{{base}}/api/products"
          query: { q: "{{row.word}}" }
        assertions:
          - response.items[0].category == row.category
