name: llm-empty-response
description: The model answers 200 and says nothing.
experiments:
  - name: empty
    failure: empty-response
    probability: 0.15
