name: llm-slow-first-token
description: The first token takes 5 s.
experiments:
  - name: slow-first-token
    failure: slow-first-token
    probability: 0.2
