name: max-tokens-truncation
description: The model stops mid-sentence, out of tokens.
experiments:
  - name: truncated
    failure: max-tokens-truncation
    probability: 0.15
