"""A certificate authority for the tests' origins."""

import ssl
import subprocess

NAMES = "DNS:localhost,DNS:*.example.test,IP:127.0.0.1,IP:::1"


class Pki:
    def __init__(self, folder):
        self.ca, self.certificate, self.key = (str(folder / name) for name in ("ca.pem", "origin.pem", "origin.key"))
        ca_key = str(folder / "ca.key")
        new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split()
        authority = [
            "-subj",
            f"/CN=test CA {folder.name}",
            "-addext",
            "keyUsage=keyCertSign",
            "-keyout",
            ca_key,
            "-out",
            self.ca,
        ]
        leaf = ["-subj", "/CN=origin", "-CA", self.ca, "-CAkey", ca_key, "-keyout", self.key, "-out", self.certificate]
        leaf += ["-addext", f"subjectAltName={NAMES}", "-addext", "basicConstraints=CA:FALSE"]
        for arguments in (authority, leaf):
            subprocess.run(new + arguments, check=True, capture_output=True)

    def server_context(self, protocols=()):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, self.key)
        if protocols:
            context.set_alpn_protocols(list(protocols))
        return context


def secure(sock, host, roots, protocols=()):
    """Verifies as strictly as Python 3.13 does, and reports a close without close_notify."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(cadata=roots)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    context.options &= ~ssl.OP_IGNORE_UNEXPECTED_EOF
    if protocols:
        context.set_alpn_protocols(list(protocols))
    return context.wrap_socket(sock, server_hostname=host, suppress_ragged_eofs=False)
