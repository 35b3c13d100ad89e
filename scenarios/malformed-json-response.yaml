name: malformed-json-response
description: The model's text is JSON with a trailing comma.
experiments:
  - name: trailing-comma
    failure: malformed-json
    probability: 0.15
