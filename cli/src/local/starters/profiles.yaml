profiles:
  light:
    phases:
      - { type: constant, duration: 10s, rate: 10 }
    thresholds:
      - { metric: p95_latency_ms, operator: lt, value: 500 }
