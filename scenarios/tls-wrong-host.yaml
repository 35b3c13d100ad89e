name: TLS wrong host
description: The host's certificate is for another name.
experiments:
  - match: {url: '*'}
    fault: {tls: wrong-host}
