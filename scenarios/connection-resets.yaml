name: Connection resets
description: Resets the connection instead of answering.
experiments:
  - match: {url: '*'}
    fault: {reset: true}
