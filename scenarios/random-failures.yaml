name: Random failures
description: Answers 500 to one request in five, at random.
experiments:
  - match: {url: '*'}
    probability: 20%
    fault: {http_status: 500}
