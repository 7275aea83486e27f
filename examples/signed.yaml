# Scripts: a hook signs each request, and another checks the answer and records a metric.
#   loadline try examples/signed.yaml
name: signed-requests
variables:
  base: http://127.0.0.1:8081
  signingKey: not-a-real-key

scenarios:
  - executor: { vus: 2, iterations: 20 }
    steps:
      - name: Pick an amount
        script: vars.amount = 5 * (vu.iteration + 1)

      - name: Pay
        request:
          url: /echo/payments
          body:
            content: { amount: "{{amount | number}}" }
        before: { file: scripts/sign.js }
        after: |
          const echo = response.json();
          check("the signature arrived", echo.headers["x-signature"].length === 64);
          metrics.counter("paid", echo.json.amount);
