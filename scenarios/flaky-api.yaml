name: Flaky API
description: Answers 503 twice, then works.
experiments:
  - match: {url: '*'}
    when: {first: 2}
    fault: {http_status: 503}
