name: Flaky network
description: One read from a TCP socket in ten ends with the connection reset.
experiments:
  - name: tcp-recv-reset
    match: {syscall: recvmsg}
    probability: 10%
    fault: {errno: ECONNRESET}
