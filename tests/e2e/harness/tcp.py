"""Peers for tests on bare connections."""

import socket
import struct
import threading

from .origin import read_all


def echo(sock):
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    while data := sock.recv(1 << 16):
        sock.sendall(data)


def read_exactly(sock, count):
    data = bytearray()
    while len(data) < count and (piece := sock.recv(count - len(data))):
        data += piece
    return bytes(data)


def ping(sock, text=b"ping"):
    sock.sendall(text)
    return read_exactly(sock, len(text)) == text


def round_trip(sock, data):
    """Sends and half-closes while it reads to the end."""
    sender = threading.Thread(target=lambda: (sock.sendall(data), sock.shutdown(socket.SHUT_WR)))
    sender.start()
    got = read_all(sock)
    sender.join()
    return got


def is_silent(sock, seconds=0.2):
    """No data, no close and no reset."""
    before = sock.gettimeout()
    sock.settimeout(seconds)
    try:
        sock.recv(1)
    except TimeoutError:
        return True
    finally:
        sock.settimeout(before)
    return False


def abort(sock):
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    sock.close()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
