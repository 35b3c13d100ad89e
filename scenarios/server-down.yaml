name: Server down
description: Answers 503 every time.
experiments:
  - match: {url: '*'}
    fault: {http_status: 503}
