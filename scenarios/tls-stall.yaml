name: TLS stall
description: The host takes the connection, and never answers the TLS handshake.
experiments:
  - match: {url: '*'}
    fault: {tls: stall}
