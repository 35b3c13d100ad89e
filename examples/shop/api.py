"""One way to call the shop. Its defaults are sound."""

import json
import sys
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

TROUBLE = (OSError, HTTPException, ValueError)


def call(
    path: str,
    body: object = None,
    key: str | None = None,
    attempts: int = 3,
    timeout: float | None = 2,
    heed_server: bool = True,
) -> Any:
    request = Request(
        sys.argv[1] + path, json.dumps(body).encode() if body else None, {"Idempotency-Key": key} if key else {}
    )
    for attempt in range(1, attempts + 1):
        try:
            with urlopen(request, timeout=timeout) as response:
                return json.load(response)
        except TROUBLE as error:
            if attempt == attempts:
                raise
            asked = float(error.headers.get("Retry-After", 0)) if isinstance(error, HTTPError) and heed_server else 0
        time.sleep(max(asked, 0.05 * 2**attempt))
