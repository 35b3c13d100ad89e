"""buggy.py without its bugs."""

from uuid import uuid4

from api import TROUBLE, call

item = call("/catalog")["items"][0]
left = call(f"/stock/{item['id']}")["left"]
call("/graphql", {"query": "query Reviews { reviews { stars } }"})
try:
    rate = call("/rates")["dollars"]
except TROUBLE:
    rate = call("/backup-rates")["dollars"]
call("/orders", {"item": item["id"]}, key=str(uuid4()))
print(f"Bought {item['name']} for ${item['euros'] * rate:.2f}; {left - 1} left.")
