# A suite: a folder of tests, which run once each or as load.
#   loadline test examples/suite
#   loadline run examples/suite --profile steady
# This file has no tests, so its hooks are for the whole folder.
name: shop-api
before_all:
  - name: sign in
    http:
      url: "{{base}}/api/login"
      method: POST
      response:
        variables:
          token: "jq: .response.token"
    assertions:
      - status_code == 200
