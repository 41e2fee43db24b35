"""A small practice site with settings of many kinds, whose stored values can be read back."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl, urlsplit

PASSWORD = "practice-password-7"
DEFAULTS = {
    "name": "Ada",
    "city": "Leeds",
    "hide_email": "",
    "theme": "light",
    "text_size": "14",
    "language": "en",
    "density": "roomy",
    "all_mail": "",
    "digest": "on",
    "replies": "",
    "sounds": "on",
    "tracking": "on",
    "beta": "",
}


class SettingsSite(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        found = (path for path in files(__package__).iterdir() if path.name.endswith(".html"))
        self.pages = {f"/{path.name.removesuffix('.html')}": path.read_text(encoding="utf-8") for path in found}
        self.values = dict(DEFAULTS)
        self.requests: list[str] = []
        """Each as its method and path."""
        self.ignores_saves = False
        self.needs_sign_in = False

    @property
    def changes(self) -> dict[str, str]:
        return {name: value for name, value in self.values.items() if DEFAULTS.get(name) != value}

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that has closed has hung up, which is no fault."""


class _Handler(BaseHTTPRequestHandler):
    server: SettingsSite

    def do_GET(self) -> None:
        site, path = self.server, urlsplit(self.path).path
        site.requests.append(f"GET {path}")
        if site.needs_sign_in and "session=ada" not in self.headers.get("Cookie", ""):
            path = "/sign-in"
        if (page := site.pages.get("/home" if path == "/" else path)) is None:
            return self._answer(404, "Not found")
        values = json.dumps(site.values).replace("<", "\\u003c")
        return self._answer(
            200, f"<!doctype html><script>const stored = {values}</script>{page}{site.pages['/shared']}"
        )

    def do_POST(self) -> None:
        site = self.server
        site.requests.append(f"POST {self.path}")
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode(), keep_blank_values=True))
        if self.path == "/sign-in":
            cookie = "session=ada" if sent.get("password") == PASSWORD else "session="
            return self._answer(303, "", {"Location": "/", "Set-Cookie": cookie})
        if self.path == "/save" and not site.ignores_saves:
            site.values |= sent
        return self._answer(303, "", {"Location": self.headers.get("Referer", "/")})

    def _answer(self, status: int, text: str, headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        size = str(len(text.encode()))
        for name, value in {
            "Content-Type": "text/html; charset=utf-8",
            "Content-Length": size,
            **(headers or {}),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *args: Any) -> None:
        pass


@contextmanager
def serve_settings_site() -> Iterator[SettingsSite]:
    with SettingsSite() as site:
        threading.Thread(target=site.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()
