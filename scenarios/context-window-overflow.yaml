name: context-window-overflow
description: The prompt is too long for the model.
experiments:
  - name: overflow
    failure: context-overflow
    probability: 0.15
