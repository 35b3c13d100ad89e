"""The web page's size, and how it moves under load."""

import gzip
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import servers
from servers import Origin

SCRIPT = Path(__file__).parents[1] / "tests/e2e/clients/page_speed.mjs"


def table(build: Path, origin: Origin, wanted: Callable[[str], bool]) -> Iterator[str]:
    if not wanted("the web page"):
        return
    with servers.serve(build / "mishap", origin) as proxy:
        api = f"http://127.0.0.1:{proxy.ports['api']}"
        files = [build_opener(ProxyHandler({})).open(api + path).read() for path in ("/", "/main.js", "/style.css")]
        token = (proxy.roots.parent / "token").read_text().strip()
        command = [
            "node",
            SCRIPT,
            f"{api}/#token={token}",
            proxy.proxy_port,
            f"http://{servers.HOST}:{origin.plain}/1k",
        ]
        env = servers.clean_environment() | {"CHROMIUM": shutil.which("chromium") or ""}
        figures = subprocess.check_output(servers.pinned(servers.ALL_CPUS, command), env=env, text=True).split()
    yield "| The page, with 10,000 requests listed and 1,000 a second arriving | Median | 95th percentile |"
    yield "|---|--:|--:|"
    yield "| From frame to frame while scrolling; 17 ms is 60 a second | {} ms | {} ms |".format(*figures[:2])
    yield "| From a key in the filter to its frame | {} ms | {} ms |".format(*figures[2:])
    yield f"\nThe page is {len(gzip.compress(b''.join(files))) / 1024:.0f} KiB compressed; the target is 150 KiB."
