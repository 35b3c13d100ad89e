name: llm-quota-exhausted
description: The account's quota is spent, so no retry helps.
experiments:
  - name: quota
    failure: quota-exhausted
