name: Slow endpoint
description: Waits 3 s, then sends the response at 2,048 bytes a second.
experiments:
  - match: {url: '*'}
    fault: {delay: 3s}
  - match: {url: '*'}
    fault: {trickle: 2048B/s}
