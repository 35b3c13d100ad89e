name: Disk full
description: Every write to a file finds no space left.
experiments:
  - match: {syscall: write}
    fault: {errno: ENOSPC}
