name: llm-outage
description: Each call gets five 503s in a row, which outlasts an SDK's own retries.
experiments:
  - name: outage
    failure: unavailable
    when: {first: 5, per: call}
