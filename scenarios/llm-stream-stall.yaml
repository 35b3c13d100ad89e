name: llm-stream-stall
description: A stream falls silent after 10 events, and drops 30 s later.
experiments:
  - name: stall
    failure: stream-stall
    probability: 0.1
