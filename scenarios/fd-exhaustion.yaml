name: FD exhaustion
description: After ten files and sockets, there are no descriptors left.
experiments:
  - match: {syscall: [openat, socket, accept]}
    when: {after: 10}
    fault: {errno: EMFILE}
