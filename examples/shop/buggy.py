"""Buys tea, and works as long as the network does. It has five bugs."""

from api import TROUBLE, call

# 1: gives up at the first failure.
item = call("/catalog", attempts=1)["items"][0]
# 2: waits for ever.
left = call(f"/stock/{item['id']}", timeout=None)["left"]
# 3: ignores Retry-After.
call("/graphql", {"query": "query Reviews { reviews { stars } }"}, heed_server=False)
try:
    rate = call("/rates")["dollars"]
except TROUBLE:
    # 4: the fallback has no retry, which only a second fault can show.
    rate = call("/backup-rates", attempts=1)["dollars"]
# 5: orders twice if the answer is lost.
call("/orders", {"item": item["id"]})
print(f"Bought {item['name']} for ${item['euros'] * rate:.2f}; {left - 1} left.")
