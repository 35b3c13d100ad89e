name: Slow DNS
description: Each exchange with a name server starts 3 s late.
experiments:
  - match: {syscall: connect, destination: '*:53'}
    fault: {delay: 3s}
