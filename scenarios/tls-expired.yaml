name: TLS expired
description: The host's certificate has expired.
experiments:
  - match: {url: '*'}
    fault: {tls: expired}
