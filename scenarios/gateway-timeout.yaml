name: gateway-timeout
description: A provider's gateway answers 504.
experiments:
  - name: gateway-timeout
    failure: gateway-timeout
    probability: 0.2
