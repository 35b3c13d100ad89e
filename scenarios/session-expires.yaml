name: Session expires
description: Works five times, then answers 401.
experiments:
  - match: {url: '*'}
    when: {after: 5}
    fault: {http_status: 401}
