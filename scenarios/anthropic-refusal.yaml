name: anthropic-refusal
description: Anthropic's model refuses.
experiments:
  - name: refusal
    failure: refusal
    provider: anthropic
    probability: 0.15
