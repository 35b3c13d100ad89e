name: anthropic-stream-error
description: A stream from Anthropic ends in an error event.
experiments:
  - name: mid-stream-error
    failure: stream-error
    provider: anthropic
    probability: 0.1
