profiles:
  bench:
    phases:
      - { type: constant, users: $VUS, duration: $DURATION }
