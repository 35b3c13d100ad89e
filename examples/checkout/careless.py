"""Orders once, and retries at once on any error. A lost answer makes it order twice."""

import json
import sys
from urllib.request import urlopen

for attempt in range(5):
    try:
        taken = json.load(urlopen(sys.argv[1], data=b'{"item": "tea"}'))["orders_taken"]
        print(f"The shop has taken {taken} order(s).")
        sys.exit(0 if taken == 1 else 1)
    except OSError as error:
        print(f"Trying again after: {error}")
sys.exit(1)
