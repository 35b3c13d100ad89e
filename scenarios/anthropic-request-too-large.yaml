name: anthropic-request-too-large
description: Anthropic answers 413.
experiments:
  - name: too-large
    failure: request-too-large
    provider: anthropic
    probability: 0.2
