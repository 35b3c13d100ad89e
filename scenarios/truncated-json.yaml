name: Truncated JSON
description: Sends half of the body as if it were the whole.
experiments:
  - match: {url: '*'}
    fault: {truncate: 50%}
