name: llm-content-filtered
description: A content filter blocks the answer.
experiments:
  - name: filtered
    failure: content-filtered
    probability: 0.15
