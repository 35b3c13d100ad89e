name: Timeouts
description: Never answers, and closes the connection after 30 s.
experiments:
  - match: {url: '*'}
    fault: {timeout: 30s}
