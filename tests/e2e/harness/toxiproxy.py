"""A client of Toxiproxy's API. `toxic` and `dial` are about the proxy named p, whose address is `listen`."""

import http.client
import json
import socket

from .wire import PATIENCE


class Api:
    def __init__(self, port):
        self.port = port

    def raw(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method, path, body if body is None or isinstance(body, str) else json.dumps(body), headers)
        with connection.getresponse() as self.latest:
            answer = self.latest.status, self.latest.read().decode()
        connection.close()
        return answer

    def __call__(self, method, path, body=None):
        status, text = self.raw(method, path, body)
        assert status < 300, text
        return json.loads(text or "null")

    def toxic(self, type, stream="downstream", **attributes):
        return self(
            "POST", "/proxies/p/toxics", {"name": type, "type": type, "stream": stream, "attributes": attributes}
        )

    def dial(self):
        return socket.create_connection(("127.0.0.1", int(self.listen.split(":")[1])), timeout=PATIENCE)
