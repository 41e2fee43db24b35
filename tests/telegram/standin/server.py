"""HTTP: reads form-encoded and multipart requests, and writes the replies."""

import email.policy
import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.telegram.standin.errors import Dropped, Refusal
from tests.telegram.standin.objects import File

# Every other parameter is JSON.
STRINGS = {"text", "caption", "question", "parse_mode", "type", "url", "secret_token", "language_code"}
IDENTIFIERS = {"callback_query_id", "file_id", "document", "photo"}


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, api):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.api = api
        self.crashes = []

    def handle_error(self, request, client_address):
        """A client may hang up at any time. Anything else is kept, to fail the test."""
        if not isinstance(error := sys.exception(), ConnectionError):
            self.crashes.append(error)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        try:
            status, body = 200, self._answer()
        except Refusal as refusal:
            status, body = refusal.status, json.dumps(refusal.body).encode()
        except Dropped:
            self.close_connection = True
            return
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def _answer(self):
        api = self.server.api
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length or api.updates.is_down:
            raise Dropped
        address = urlsplit(self.path)
        route = re.fullmatch(r"(/file)?/bot([^/]+)/(.+)", unquote(address.path))
        if not route:
            raise Refusal(404)
        is_download, token, rest = route.groups()
        if token != api.token:
            raise Refusal(401)
        if is_download:
            return api.download(rest)
        params = _read(self.headers.get("Content-Type", ""), body or address.query.encode())
        return json.dumps({"ok": True, "result": api.call(rest, params)}).encode()

    def log_message(self, format, *args):
        pass


def _read(content_type, body):
    if not content_type.startswith("multipart/"):
        return {name: _decode(name, value) for name, value in parse_qsl(body.decode(), keep_blank_values=True)}
    params = {}
    form = email.message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body, policy=email.policy.HTTP)
    for part in form.iter_parts():
        name, data = part.get_param("name", header="content-disposition"), part.get_payload(decode=True)
        params[name] = File(part.get_filename(), data) if part.get_filename() else _decode(name, data.decode())
    if "media" in params and params["media"]["media"].startswith("attach://"):
        params["media"]["media"] = params.pop(params["media"]["media"].removeprefix("attach://"), None)
    return params


def _decode(name, value):
    if name in STRINGS or name in IDENTIFIERS:
        return value
    try:
        return json.loads(value)
    except ValueError:
        raise Refusal(400, "chat not found" if name == "chat_id" else f"can't parse {name}") from None
