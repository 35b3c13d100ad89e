"""A running `mishap serve`."""

import http.client
import json
import subprocess
from pathlib import Path

from .mishap import BINARY, Running, environment, mishap
from .wire import PATIENCE


class Serve(Running):
    def __init__(self, home, flags, env=None, port=0, api_port=0):
        self.home, self.env, self.open = home, {"MISHAP_HOME": str(home)} | (env or {}), []
        command = [BINARY, "serve", "--json", "--port", port, "--api-port", api_port, *flags]
        self.process = subprocess.Popen(
            list(map(str, command)),
            env=environment(**self.env),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        ready = self.process.stdout.readline()
        assert ready, self.process.communicate()[1]
        self.addresses = json.loads(ready)
        self.port, self.api_port = (int(self.addresses[name].rsplit(":", 1)[1]) for name in ("proxy", "api"))
        self.ca, self.token = (Path(self.addresses[name]).read_text() for name in ("ca", "token_file"))

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.api_port, timeout=PATIENCE)

    def request(self, method, path, body=None, **headers):
        """The status and the body's text."""
        connection = self.connect()
        try:
            content = body if body is None or isinstance(body, str) else json.dumps(body)
            connection.request(
                method,
                "/api/" + path,
                content and content.encode(),
                {"Authorization": f"Bearer {self.token}"} | headers,
            )
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def api(self, method, path, body=None):
        status, text = self.request(method, path, body)
        assert status < 300, text
        return json.loads(text)

    def add(self, name, *experiments, on=True):
        definition = {"name": name, "experiments": [{"match": {"url": "*"}} | e for e in experiments]}
        return self.api("POST", f"scenarios?on={str(on).lower()}", definition)

    def add_rule(self, **rule):
        return self.api("POST", "rules", {"match": {"url": "*"}} | rule)

    def cli(self, *arguments, code=0, **options):
        done = mishap(*arguments, env=self.env, **options)
        assert done.returncode == code, done.stderr
        return done.stderr if code else done.stdout

    def json(self, *arguments):
        return json.loads(self.cli(*arguments, "--json"))

    def stop(self, kill=False):
        if self.process.returncode is None:
            (self.process.kill if kill else self.process.terminate)()
            errors = self.process.communicate(timeout=PATIENCE)[1]
            for connection in self.open:
                connection.close()
            assert (self.process.returncode, errors) == (-9 if kill else 0, "")
