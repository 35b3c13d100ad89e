"""See calls.c."""

import errno
import os
import socket
import sys


def step(name, call, *args):
    try:
        return call(*args)
    except OSError as error:
        print(name, errno.errorcode[error.errno])
        sys.exit()


listener = step("socket", socket.create_server, ("127.0.0.1", 0))
client = step("connect", socket.create_connection, listener.getsockname())
server = step("accept", listener.accept)[0]
sent = step("sendmsg", client.sendmsg, [b"12345678"])
received = step("recvmsg", server.recvmsg, 8)[0]
file = step("openat", os.open, "data.txt", os.O_RDWR | os.O_CREAT | os.O_TRUNC)
written = step("write", os.writev, file, [b"12", b"345678"])
step("fsync", os.fdatasync, file)
got = step("read", os.pread, file, 8, 0)
step("rename", os.rename, "data.txt", "done.txt")
assert b"12345678".startswith(received) and b"12345678".startswith(got)
print("ok", sent, len(received), written, len(got))
