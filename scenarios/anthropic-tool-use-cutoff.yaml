name: anthropic-tool-use-cutoff
description: A tool call from Anthropic runs out of tokens.
experiments:
  - name: truncated-tool-call
    failure: tool-use-cutoff
    provider: anthropic
    probability: 0.15
