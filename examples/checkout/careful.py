"""Orders once, with a timeout, a back-off and a key that makes a retry safe."""

import json
import sys
import time
import uuid
from urllib.request import Request, urlopen

order = Request(sys.argv[1], data=b'{"item": "tea"}', headers={"Idempotency-Key": str(uuid.uuid4())})
for attempt in range(5):
    try:
        taken = json.load(urlopen(order, timeout=5))["orders_taken"]
        print(f"The shop has taken {taken} order(s).")
        sys.exit(0 if taken == 1 else 1)
    except OSError as error:
        wait = float(getattr(error, "headers", {}).get("Retry-After", 0.2 * 2**attempt))
        print(f"Trying again in {wait} s after: {error}")
        time.sleep(wait)
sys.exit(1)
