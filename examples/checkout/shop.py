"""A shop that takes orders, and takes a repeated Idempotency-Key for the same order."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer


class Shop(BaseHTTPRequestHandler):
    orders: list[str] = []

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        key = self.headers.get("Idempotency-Key", "")
        if not key or key not in self.orders:
            self.orders.append(key)
        body = json.dumps({"orders_taken": len(self.orders)}).encode()
        self.send_response(201)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def open_shop() -> HTTPServer:
    Shop.orders.clear()
    return HTTPServer(("127.0.0.1", 0), Shop)
