"""Servers on loopback for mishap to reach."""

import socket
import threading

from .wire import PATIENCE, Http1Link, Http2Link, quietly

NO_APPLICATION_PROTOCOL = b"\x15\x03\x03\x00\x02\x02\x78"


class Server:
    """Calls `on_connection(socket)` on a thread for each connection."""

    def __init__(self, on_connection, host="127.0.0.1", port=0):
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.listener = socket.create_server((host, port), family=family, backlog=1024)
        self.port, self.connections = self.listener.getsockname()[1], 0
        threading.Thread(target=quietly, args=(self._accept, on_connection), daemon=True).start()

    def _accept(self, on_connection):
        def serve(sock):
            with sock:
                sock.settimeout(PATIENCE)
                quietly(on_connection, sock)

        while True:
            sock = self.listener.accept()[0]
            self.connections += 1
            threading.Thread(target=serve, args=(sock,), daemon=True).start()

    def close(self):
        quietly(self.listener.shutdown, socket.SHUT_RDWR)
        self.listener.close()


def hello(stream):
    stream.read()
    stream.respond(b"hello")


class Origin(Server):
    """Speaks one version of HTTP, and calls `handler(stream)` once a request's head is in."""

    def __init__(self, pki, handler=hello, tls=False, http2=False, host="127.0.0.1", most_streams=None, port=0):
        self.handler, self.tls, self.http2, self.most_streams = handler, tls, http2, most_streams
        self.context = pki.server_context(["h2" if http2 else "http/1.1"])
        self.requests, self.server_names = [], []
        self.context.sni_callback = lambda sock, name, context: self.server_names.append(name)
        super().__init__(self._serve, host, port)
        self.url = f"{'https' if tls else 'http'}://localhost:{self.port}"

    def _serve(self, sock):
        if self.tls and self.http2 and b"\x02h2" not in sock.recv(4096, socket.MSG_PEEK):
            sock.recv(4096)
            return sock.sendall(NO_APPLICATION_PROTOCOL)
        if self.tls:
            sock = self.context.wrap_socket(sock, server_side=True)
        elif not self.http2 and sock.recv(3, socket.MSG_PEEK) == b"PRI":
            sock.recv(4096)
            return sock.sendall(b"HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n")
        with sock:
            link = Http2Link(sock, most_streams=self.most_streams) if self.http2 else Http1Link(sock)
            link.serve(self._handle)

    def _handle(self, stream):
        self.requests.append(stream.got)
        self.handler(stream)


def read_until(sock, ending=b"\r\n\r\n"):
    """Takes no byte beyond `ending`."""
    data = b""
    while not data.endswith(ending) and (byte := sock.recv(1)):
        data += byte
    return data


def read_all(sock):
    data = bytearray()
    while piece := sock.recv(1 << 16):
        data += piece
    return bytes(data)
