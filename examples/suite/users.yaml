tests:
  - name: every listed user has a page
    table:
      fetch:
        - name: list users
          http:
            url: "{{base}}/users"
            response:
              variables:
                users: "jq: .response"
      rows: "{{users}}"
      as: user
    steps:
      - name: open user
        http:
          url: "{{base}}/users/{{user.id}}"
        assertions:
          - response.email == user.email

  - name: an unknown user is not found
    tags: [smoke]
    steps:
      - name: open nobody
        http:
          url: "{{base}}/users/999"
        assertions:
          - status_code == 404
