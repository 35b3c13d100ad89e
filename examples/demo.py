"""Runs each example client under its faults. Argument: the path of mishap."""

import os
import shlex
import subprocess
import sys
import threading
from pathlib import Path

from checkout.shop import open_shop

EXAMPLES = Path(os.path.relpath(Path(__file__).parent))


def show(title: str, flags: list[str], command: list[str], expected: int) -> None:
    arguments = ["run", *flags, "--", sys.executable, "-u", *command]
    print(f"\n# {title}\n$ mishap {shlex.join(arguments)}", flush=True)
    code = subprocess.run([sys.argv[1], *arguments]).returncode
    if code != expected:
        sys.exit(f"mishap exited with {code}, not {expected}")


def checkout(title: str, client: str, expected: int) -> None:
    with open_shop() as shop:
        threading.Thread(target=shop.serve_forever, daemon=True).start()
        flags = ["--config", str(EXAMPLES / "checkout/flaky-checkout.yaml")]
        show(
            title, flags, [str(EXAMPLES / "checkout" / client), f"http://127.0.0.1:{shop.server_port}/orders"], expected
        )
        shop.shutdown()


checkout("A careless client orders twice, and fails.", "careless.py", 1)
checkout("A careful client survives the same faults.", "careful.py", 0)

offline = ["--offline", "--config", str(EXAMPLES / "assistant/cut-stream.yaml")]
ask = str(EXAMPLES / "assistant/ask.py")
show("With no key and no network: a careless assistant shows half an answer.", offline, [ask], 1)
show("A careful one notices, and asks again.", offline, [ask, "--careful"], 0)
