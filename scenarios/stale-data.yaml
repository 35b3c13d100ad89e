name: Stale data
description: Repeats the first response to each request.
experiments:
  - match: {url: '*'}
    fault: {stale: true}
