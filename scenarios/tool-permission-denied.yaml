name: Tool permission denied
description: One attempt in twenty to open a file is denied.
experiments:
  - name: openat-eacces
    match: {syscall: openat}
    probability: 5%
    fault: {errno: EACCES}
