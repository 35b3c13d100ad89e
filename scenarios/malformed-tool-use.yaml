name: malformed-tool-use
description: The model calls one of its tools with bad arguments.
experiments:
  - name: bad-tool-args
    failure: malformed-tool-use
    probability: 0.15
