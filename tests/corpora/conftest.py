import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch, private_home):
    """No setting of the developer's reaches git, pip or requests, and no default leads off this machine."""
    for name in list(os.environ):
        if (
            name.startswith(("GIT", "GH_", "PIP_", "PYENV", "VIRTUAL_ENV", "JAVA_HOME", "MAVEN_", "GRADLE_"))
            or "proxy" in name.lower()
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("user")))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("APIMINE_MAVEN_URL", "unset")
    monkeypatch.setenv("APIMINE_GITHUB_API_URL", "unset")
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))


@pytest.fixture
def serve():
    """Starts loopback servers. A route is bytes, (status, headers, body), a list of those in turn, or a function."""
    servers = []

    def start():
        site = SimpleNamespace(routes={}, requests=[])

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.requests.append(self)
                reply = site.routes.get(self.path.partition("?")[0], (404, {}, b'{"message": "Not Found"}'))
                if isinstance(reply, list):
                    reply = reply.pop(0) if len(reply) > 1 else reply[0]
                if callable(reply):
                    reply = reply(self)
                status, headers, body = (200, {}, reply) if isinstance(reply, bytes) else reply
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        site.url = f"http://127.0.0.1:{server.server_port}"
        return site

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def waits(monkeypatch):
    """The pauses between attempts, recorded instead of waited."""
    import time

    from apimine.corpora.sources import web

    recorded = []
    monkeypatch.setattr(web, "time", SimpleNamespace(sleep=recorded.append, time=time.time))
    return recorded
