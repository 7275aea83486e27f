profiles:
  steady:
    phases:
      - { type: ramp_up, duration: 1s, start_users: 1, end_users: 3 }
      - { type: constant, duration: 4s, users: 3 }
    thresholds:
      - { metric: p95_latency_ms, operator: lt, value: 1000 }
      - { metric: error_rate, operator: lt, value: 0.01 }
  rush:
    phases:
      - { type: ramp_up, duration: 2s, end_rate: 50 }
      - { type: constant, duration: 4s, rate: 50 }
