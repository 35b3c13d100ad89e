"""A shop's API on loopback, on the given port or any. It prints its URL, and serves until it is stopped."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWERS = {
    "catalog": {"items": [{"id": 1041, "name": "tea", "euros": 4}]},
    "stock": {"left": 12},
    "rates": {"dollars": 1.1},
    "backup-rates": {"dollars": 1.1},
    "graphql": {"data": {"reviews": [{"stars": 5}]}},
    "orders": {"status": "accepted"},
}


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.dumps(ANSWERS[self.path.split("/")[1]]).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, format: str, *args: object) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 0), Shop)
    print(f"http://localhost:{server.server_port}", flush=True)
    server.serve_forever()
