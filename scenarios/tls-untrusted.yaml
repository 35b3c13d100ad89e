name: TLS untrusted
description: The host's certificate comes from an authority that nobody trusts.
experiments:
  - match: {url: '*'}
    fault: {tls: untrusted}
