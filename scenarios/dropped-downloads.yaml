name: Dropped downloads
description: Closes the connection halfway through the body.
experiments:
  - match: {url: '*'}
    fault: {drop: 50%}
