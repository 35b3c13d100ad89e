name: llm-api-degraded
description: A mix of 429s, 503s and timeouts, on one LLM call in five.
experiments:
  - name: degraded
    failure: [rate-limited, unavailable, timeout]
    probability: 0.2
