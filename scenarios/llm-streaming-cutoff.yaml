name: llm-streaming-cutoff
description: The connection drops after 80 events of a stream.
experiments:
  - name: drop-after-80-tokens
    failure: streaming-cutoff
    probability: 0.1
