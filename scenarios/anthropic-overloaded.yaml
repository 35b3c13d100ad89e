name: anthropic-overloaded
description: Anthropic answers 529.
experiments:
  - name: overloaded
    failure: overloaded
    provider: anthropic
    probability: 0.2
