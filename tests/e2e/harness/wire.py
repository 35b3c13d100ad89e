"""HTTP/1.1 and HTTP/2 on real sockets, behind one Stream type that serves as client or as server."""

import queue
import select
import socket
import ssl
import struct
import threading
from dataclasses import dataclass, field

import h2.config
import h2.connection
import h2.events
import h2.exceptions
import h11

PATIENCE = 20


class Wire:
    """A socket that one thread reads while others write, which a TLS socket does not allow by itself."""

    def __init__(self, sock):
        self.sock, self.lock, self.patience = sock, threading.Lock(), PATIENCE
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.setblocking(False)

    def _retry(self, call, event):
        for _ in range(int(self.patience * 20)):
            with self.lock:
                try:
                    return call()
                except (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError):
                    poller = select.poll()
                    poller.register(self.sock, event)
            poller.poll(50)
        raise TimeoutError

    def recv(self):
        return self._retry(lambda: self.sock.recv(1 << 16), select.POLLIN)

    def send(self, data):
        view = memoryview(data)
        while view:
            view = view[self._retry(lambda: self.sock.send(view[: 1 << 16]), select.POLLOUT) :]

    def close(self, reset=False):
        with self.lock:
            if self.sock.fileno() < 0:
                return
            if reset:
                self.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                # Wakes a thread in poll(), which would otherwise keep the socket open. It sends nothing.
                quietly(socket.socket.shutdown, self.sock, socket.SHUT_RD)
            else:
                quietly(socket.socket.shutdown, self.sock, socket.SHUT_RDWR)
            self.sock.close()


def quietly(call, *args):
    try:
        return call(*args)
    except (OSError, h2.exceptions.ProtocolError):
        pass


@dataclass
class Message:
    """What has arrived on a stream. `ending` is complete, closed or reset; `code` is HTTP/2's."""

    method: str = None
    target: str = None
    status: int = None
    headers: list = None
    interim: list = field(default_factory=list)
    body: bytes = b""
    trailers: list = field(default_factory=list)
    ending: str = None
    code: int = None

    def header(self, name):
        return next((value for key, value in self.headers if key.lower() == name), None)


def text(headers):
    return [(name.decode("latin-1"), value.decode("latin-1")) for name, value in headers]


class Stream:
    def __init__(self):
        self.got = Message()

    def read(self, until=lambda got: False):
        while not self.got.ending and not until(self.got):
            self._step()
        return self.got

    def read_head(self):
        return self.read(lambda got: got.headers is not None)

    def respond(self, body=b"", status=200, headers=()):
        self.send_response(status, [*headers, ("Content-Length", str(len(body)))])
        if self.got.method != "HEAD":
            self.send(body)
        self.end()


class Http1Stream(Stream):
    def __init__(self, link):
        super().__init__()
        self.link, self.state = link, link.state

    def _send(self, event):
        self.link.wire.send(self.state.send(event))

    def send_request(self, method, target, headers, has_body):
        if has_body and not any(name.lower() == "content-length" for name, _ in headers):
            headers = [*headers, ("Transfer-Encoding", "chunked")]
        self._send(
            h11.Request(
                method=method, target=self.link.prefix + target, headers=[("Host", self.link.authority), *headers]
            )
        )
        if not has_body:
            self.end()

    def send_response(self, status, headers=()):
        self._send(
            (h11.InformationalResponse if status < 200 else h11.Response)(status_code=status, headers=list(headers))
        )

    def send(self, data):
        if data:
            self._send(h11.Data(data=data))

    def end(self, trailers=()):
        self._send(h11.EndOfMessage(headers=list(trailers)))

    def reset(self, code=None):
        self.link.close(reset=True)

    def _step(self):
        got = self.got
        try:
            event = self.state.next_event()
            if event is h11.NEED_DATA:
                self.state.receive_data(self.link.wire.recv())
        except (h11.RemoteProtocolError, ssl.SSLError):
            event = h11.ConnectionClosed()
        except ConnectionError:
            got.ending = "reset"
            return
        if isinstance(event, h11.Request):
            got.method, got.target, got.headers = (
                event.method.decode(),
                event.target.decode(),
                text(event.headers.raw_items()),
            )
        elif isinstance(event, h11.InformationalResponse):
            got.interim.append(event.status_code)
        elif isinstance(event, h11.Response):
            got.status, got.headers = event.status_code, text(event.headers.raw_items())
        elif isinstance(event, h11.Data):
            got.body += event.data
        elif isinstance(event, h11.EndOfMessage):
            got.trailers, got.ending = text(event.headers.raw_items()), "complete"
        elif isinstance(event, h11.ConnectionClosed):
            got.ending = "closed"


class Link:
    def request(self, target="/", method="GET", headers=(), body=None, keep_open=False):
        stream = self.new_stream()
        length = [("Content-Length", str(len(body)))] if body is not None else []
        stream.send_request(method, target, [*headers, *length], keep_open or body is not None)
        if body is not None:
            quietly(stream.send, body)
            quietly(stream.end)
        return stream

    def fetch(self, *args, **kwargs):
        return self.request(*args, **kwargs).read()

    def close(self, reset=False):
        self.wire.close(reset)


class Http1Link(Link):
    def __init__(self, sock, authority=None, prefix=""):
        self.wire, self.authority, self.prefix = Wire(sock), authority, prefix
        self.state = h11.Connection(h11.CLIENT if authority else h11.SERVER, max_incomplete_event_size=1 << 20)

    def new_stream(self):
        if self.state.our_state is not h11.IDLE:
            self.state.start_next_cycle()
        return Http1Stream(self)

    def is_quiet(self, stream):
        """Whether nothing waits to be read, not even the end."""
        try:
            self.wire.sock.recv(1)
        except (BlockingIOError, ssl.SSLWantReadError):
            return not self.state.trailing_data[0].strip()
        return False

    def wait_for_departure(self, stream):
        while self.wire.recv():
            pass
        self.close()

    def serve(self, handler):
        while self.state.our_state is h11.IDLE or self.state.our_state is self.state.their_state is h11.DONE:
            stream = self.new_stream()
            if stream.read_head().headers is None:
                break
            handler(stream)
            if self.wire.sock.fileno() >= 0:
                stream.read()
        self.close()


class Http2Stream(Stream):
    def __init__(self, link, number):
        super().__init__()
        self.link, self.number, self.events = link, number, queue.Queue()
        link.streams[number] = self

    def _headers(self, headers, end=False):
        self.link.act(
            self.link.state.send_headers, self.number, [(name.lower(), value) for name, value in headers], end
        )

    def send_request(self, method, target, headers, has_body):
        pseudo = [
            (":method", method),
            (":scheme", self.link.scheme),
            (":authority", self.link.authority),
            (":path", target),
        ]
        self._headers([*pseudo, *headers], not has_body)

    def send_response(self, status, headers=()):
        self._headers([(":status", str(status)), *headers])

    def send(self, data):
        link, view = self.link, memoryview(data)
        while view:
            with link.changed:
                assert link.changed.wait_for(
                    lambda: link.ended or link.state.local_flow_control_window(self.number), PATIENCE
                )
                size = min(link.state.local_flow_control_window(self.number), 16384)
                link.act(link.state.send_data, self.number, bytes(view[:size]))
            view = view[size:]

    def end(self, trailers=()):
        if trailers:
            self._headers(trailers, True)
        else:
            self.link.act(self.link.state.send_data, self.number, b"", True)

    def reset(self, code=2):
        self.link.act(self.link.state.reset_stream, self.number, code)

    def _step(self):
        got, event = self.got, self.events.get(timeout=PATIENCE)
        fields = text(getattr(event, "headers", []))
        pseudo, plain = dict(fields), [pair for pair in fields if not pair[0].startswith(":")]
        if isinstance(event, str):
            got.ending = event
        elif isinstance(event, h2.events.RequestReceived):
            got.method, got.target, got.headers = (
                pseudo[":method"],
                pseudo[":path"],
                [("host", pseudo[":authority"]), *plain],
            )
        elif isinstance(event, h2.events.InformationalResponseReceived):
            got.interim.append(int(pseudo[":status"]))
        elif isinstance(event, h2.events.ResponseReceived):
            got.status, got.headers = int(pseudo[":status"]), plain
        elif isinstance(event, h2.events.TrailersReceived):
            got.trailers = plain
        elif isinstance(event, h2.events.DataReceived):
            got.body += event.data
            quietly(self.link.act, self.link.state.acknowledge_received_data, event.flow_controlled_length, self.number)
        elif isinstance(event, h2.events.StreamEnded):
            got.ending = "complete"
        elif isinstance(event, h2.events.StreamReset):
            got.ending, got.code = "reset", event.error_code


class Http2Link(Link):
    def __init__(self, sock, authority=None, most_streams=None):
        self.scheme = "https" if isinstance(sock, ssl.SSLSocket) else "http"
        self.wire, self.authority = Wire(sock), authority
        self.streams, self.changed, self.ended, self.goaway = {}, threading.Condition(), None, None
        config = h2.config.H2Configuration(client_side=bool(authority), normalize_inbound_headers=False)
        self.state = h2.connection.H2Connection(config)
        self.state.decoder.max_header_list_size = 1 << 20
        if most_streams:
            self.state.local_settings.max_concurrent_streams = most_streams
            self.state.local_settings.acknowledge()
        self.state.initiate_connection()
        self.act(self.state.increment_flow_control_window, 1 << 30)
        if authority:
            threading.Thread(target=self.serve, args=(None,), daemon=True).start()

    def act(self, call, *args):
        with self.changed:
            if self.ended:
                raise ConnectionResetError
            result = call(*args)
            self.wire.send(self.state.data_to_send())
            return result

    def new_stream(self):
        return Http2Stream(self, self.state.get_next_available_stream_id())

    def is_quiet(self, stream):
        return stream.events.empty()

    def wait_for_departure(self, stream):
        while stream.got.ending in (None, "complete"):
            stream._step()

    def serve(self, handler):
        ending = "closed"
        try:
            while data := self.wire.recv():
                with self.changed:
                    for event in self.state.receive_data(data):
                        self._dispatch(event, handler)
                    quietly(self.wire.send, self.state.data_to_send())
                    self.changed.notify_all()
        except ConnectionError:
            ending = "reset"
        except (OSError, h2.exceptions.ProtocolError):
            pass
        with self.changed:
            self.ended = ending
            self.changed.notify_all()
            for stream in self.streams.values():
                stream.events.put(ending)
        self.close()

    def _dispatch(self, event, handler):
        if isinstance(event, h2.events.ConnectionTerminated):
            self.goaway = event.error_code
        elif isinstance(event, h2.events.RequestReceived):
            stream = Http2Stream(self, event.stream_id)
            stream.events.put(event)
            stream.read_head()
            threading.Thread(target=quietly, args=(handler, stream), daemon=True).start()
        elif getattr(event, "stream_id", None) in self.streams:
            self.streams[event.stream_id].events.put(event)
