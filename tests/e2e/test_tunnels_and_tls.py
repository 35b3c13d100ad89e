"""CONNECT, decryption, verification, and where mishap dials."""

import base64
import socket
import ssl
import subprocess
import threading

import pytest
from harness.origin import read_all, read_until
from harness.pki import secure
from harness.tcp import free_port
from harness.wire import Http1Link, Wire, quietly

ELSEWHERE = {"match": {"host": "other.example.test"}, "fault": "reset"}
either_kind_of_tunnel = pytest.mark.parametrize("experiments", [[ELSEWHERE], []], ids=["untouched", "sniffed"])


def roots(pki):
    with open(pki.ca) as file:
        return file.read()


def test_a_written_response_needs_no_origin(proxy):
    assert proxy({"fault": "http_status"}).link("https://nowhere.invalid").fetch().status == 503


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]", "a" * 60 + ".b_c." + "d" * 60 + ".example.test"])
def test_leaves_pass_strict_verification(proxy, tmp_path, host):
    run = proxy()
    leaf = run.link(f"https://{host}:8443").wire.sock.getpeercert(binary_form=True)
    (tmp_path / "ca.pem").write_text(run.ca)
    command = ["openssl", "verify", "-x509_strict", "-purpose", "sslserver", "-CAfile", tmp_path / "ca.pem"]
    subprocess.run(command, input=ssl.DER_cert_to_PEM_cert(leaf), text=True, check=True)


@pytest.mark.parametrize("experiments, flags", [([ELSEWHERE], []), ([], ["--no-decrypt", "LOCAL*"])])
def test_other_hosts_are_not_decrypted(origin, proxy, pki, experiments, flags):
    server, run = origin(tls=True), proxy(*experiments, flags=flags)
    link = Http1Link(secure(run.tunnel(f"localhost:{server.port}"), "localhost", roots(pki)), "localhost")
    assert link.fetch().body == b"hello"
    assert (run.stop()["tunnels"], run.report["requests"]) == ({"localhost": 1}, 0)


@either_kind_of_tunnel
def test_the_server_may_speak_first(server, proxy, experiments):
    port = server(lambda sock: (sock.sendall(b"220 hello\r\n"), sock.sendall(read_until(sock, b"\n")))).port
    client = proxy(*experiments).tunnel(f"localhost:{port}")
    assert read_until(client, b"\n") == b"220 hello\r\n"
    client.sendall(b"QUIT\r\n")
    assert read_all(client) == b"QUIT\r\n"


@either_kind_of_tunnel
@pytest.mark.parametrize("message", [b"GET key\r\n", b"\x00\x01\x02" * 400_000, b"PING"], ids=len)
def test_any_protocol_passes_with_its_half_close(server, proxy, experiments, message):
    client = proxy(*experiments).tunnel(f"localhost:{server(lambda sock: sock.sendall(read_all(sock) * 2)).port}")
    client.sendall(message)
    client.shutdown(socket.SHUT_WR)
    assert read_all(client) == message * 2


@either_kind_of_tunnel
def test_a_reset_arrives_as_a_reset(server, proxy, experiments):
    client = proxy(*experiments).tunnel(
        f"localhost:{server(lambda sock: (sock.recv(1), Wire(sock).close(reset=True))).port}"
    )
    client.sendall(b"\x00")
    with pytest.raises(ConnectionResetError):
        client.recv(1)


def test_tls_that_carries_another_protocol(server, proxy, pki):
    def echo_protocol(sock):
        with pki.server_context(["mqtt"]).wrap_socket(sock, server_side=True) as tls:
            tls.sendall(tls.recv(9) + tls.selected_alpn_protocol().encode())

    run = proxy()
    with secure(run.tunnel(f"localhost:{server(echo_protocol).port}"), "localhost", run.ca, ["mqtt"]) as client:
        client.sendall(b"\x10")
        assert client.recv(9) == b"\x10mqtt"


def test_an_unreachable_origin(proxy):
    run = proxy({"match": {"url": "localhost:1"}, "probability": 0, "fault": "reset"})
    plain = run.link("http://localhost:1").fetch()
    assert plain.status == 502 and b"cannot reach localhost:1: Connection refused" in plain.body
    assert run.link("http://localhost:1", tunnel=True).fetch().ending == "reset"
    with pytest.raises(AssertionError, match="502"):
        run.tunnel("localhost:2")
    assert "cannot reach localhost:2" in run.problems() and "Connection refused" in run.stderr


@pytest.mark.parametrize(
    "host, trusted, why",
    [("localhost", False, "name its CA with --upstream-ca"), ("wrong.invalid", True, "hostname mismatch")],
)
def test_origins_are_verified(origin, proxy, host, trusted, why):
    server = origin(tls=True)
    run = proxy(trust_origins=trusted, flags=["--connect-to", "::127.0.0.1:"])
    assert run.link(f"https://{host}:{server.port}").fetch().status is None
    assert server.requests == [] and why in run.problems()


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"])
def test_origins_may_be_trusted_through_the_environment(origin, proxy, pki, variable):
    assert proxy(trust_origins=False, env={variable: pki.ca}).link(origin(tls=True).url).fetch().body == b"hello"


@pytest.mark.parametrize("http2", [False, True])
def test_no_decrypt_is_suggested_for_a_client_certificate(origin, proxy, http2):
    server, run = origin(tls=True, http2=http2), proxy()
    server.context.verify_mode = ssl.CERT_REQUIRED
    assert run.link(server.url, http2=http2).fetch().status is None
    assert "wants a client certificate" in run.problems() and "--no-decrypt localhost" in run.problems()


def test_no_decrypt_is_suggested_for_pinning(proxy, pki):
    run = proxy(flags=["--verbose"])
    with pytest.raises(ssl.SSLCertVerificationError):
        secure(run.tunnel("pinned.example.test:443"), "pinned.example.test", roots(pki))
    run.wait_for_log("--no-decrypt pinned.example.test")


def test_connect_to_keeps_the_name(origin, proxy):
    server = origin(tls=True)
    run = proxy(flags=["--connect-to", f"api.example.test:443:127.0.0.1:{server.port}"])
    assert run.link("https://api.example.test").fetch().body == b"hello"
    assert (server.server_names, server.requests[0].header("host")) == (["api.example.test"], "api.example.test")


@pytest.mark.parametrize("pattern", ["api.example.test/base/x", "localhost/x"])
def test_a_forwarded_port(origin, proxy, pattern):
    server = origin(tls=True)
    flags = ["--forward", "localhost:0=https://api.example.test/base/", "--connect-to", f"::127.0.0.1:{server.port}"]
    run = proxy({"match": {"url": pattern}, "when": {"nth": 1}, "fault": "http_status"}, flags=flags)
    plain = Http1Link(run.dial_forward(), "localhost:9")
    with_tls = Http1Link(secure(run.dial_forward(), "localhost", run.ca), "localhost:9")
    assert [plain.fetch("/x").status, with_tls.fetch("/x?y").status] == [503, 200]
    request = server.requests[0]
    assert (server.server_names, request.header("host"), request.target) == (
        ["api.example.test"],
        "api.example.test",
        "/base/x?y",
    )


@pytest.mark.parametrize("tunnel", [False, True])
def test_a_request_to_a_forwarded_port_that_comes_through_the_proxy_counts_once(origin, proxy, tunnel):
    run = proxy({"when": {"every": 2}, "fault": "http_status"}, flags=["--forward", f"0={origin().url}"])
    link = run.link(run.env["MISHAP_FORWARD_1"], tunnel=tunnel)
    assert [link.fetch().status for _ in range(4)] == [200, 503, 200, 503] and run.counts() == [(4, 2)]


@pytest.fixture
def parent(server):
    """A company's proxy. It needs a password, and leads every name to loopback."""
    heads = []

    def copy(source, target):
        while data := source.recv(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)

    def serve(client):
        head = read_until(client)
        heads.append(head.split(b" HTTP/")[0].decode())
        credentials = b"Proxy-Authorization: Basic " + base64.b64encode(b"me:p@ss") + b"\r\n"
        if credentials not in head:
            return client.sendall(b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n")
        with socket.create_connection(("127.0.0.1", int(heads[-1].rsplit(":", 1)[1].rstrip("/")))) as upstream:
            if head.startswith(b"CONNECT"):
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                upstream.sendall(head.replace(credentials, b""))
            threading.Thread(target=quietly, args=(copy, client, upstream), daemon=True).start()
            copy(upstream, client)

    started = server(serve)
    started.heads, started.url = heads, f"http://me:p%40ss@127.0.0.1:{started.port}"
    return started


def test_an_inherited_proxy_is_followed(origin, proxy, parent, pki):
    plain, tls = origin(), origin(tls=True)
    run = proxy(
        {"match": {"host": "a.example.test"}, "probability": 0, "fault": "reset"},
        env={"http_proxy": parent.url, "HTTPS_PROXY": parent.url},
    )
    tunnelled = Http1Link(secure(run.tunnel(f"b.example.test:{tls.port}"), "b.example.test", roots(pki)), "b")
    links = [
        tunnelled,
        run.link(f"http://a.example.test:{plain.port}"),
        run.link(f"https://a.example.test:{tls.port}"),
        run.link(plain.url),
    ]
    assert [link.fetch().body for link in links] == [b"hello"] * 4
    assert parent.heads == [
        f"CONNECT b.example.test:{tls.port}",
        f"GET http://a.example.test:{plain.port}/",
        f"CONNECT a.example.test:{tls.port}",
    ]
    assert not any(request.header("proxy-authorization") for request in plain.requests + tls.requests)


def test_a_refusing_proxy_is_named_without_its_password(proxy, parent):
    run = proxy(ELSEWHERE, env={"https_proxy": parent.url.replace("p%40ss", "hunter2")})
    with pytest.raises(AssertionError, match="502"):
        run.tunnel("a.example.test:443")
    assert "it answered 407" in run.problems() and "hunter2" not in run.stderr


def test_a_silent_client_learns_that_the_origin_is_down_or_has_closed(server, proxy):
    run = proxy()
    to_nothing, to_closing = (run.tunnel(f"127.0.0.1:{port}") for port in (free_port(), server(lambda _: None).port))
    assert read_all(to_closing) == b""
    with pytest.raises(ConnectionResetError):
        to_nothing.recv(1)
    assert "refused" in run.problems()
