"""Prints the tables of docs/performance.md. Arguments: the build folder, then words that pick rows."""

import os
import resource
import sys
import tempfile
from pathlib import Path

import cpu
import footprint
import interfaces
import judging
import llm
import page
import servers
import serving
import syscalls
import tcp


def main() -> None:
    build, words = Path(sys.argv[1]), [word.lower() for word in sys.argv[2:]]
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    os.sched_setaffinity(0, {int(servers.LOAD_CPU)})
    with tempfile.TemporaryDirectory() as folder, servers.nginx(Path(folder)) as origin:
        for table in (
            cpu.table,
            serving.table,
            llm.table,
            judging.table,
            tcp.table,
            syscalls.table,
            page.table,
            interfaces.table,
            footprint.table,
        ):
            for line in table(build, origin, lambda name: not words or any(word in name.lower() for word in words)):
                print(line, flush=True)
            print()


if __name__ == "__main__":
    main()
