"""A loopback server that speaks Gemini's wire format. Its scripted replies prove wiring, never judgment."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def reply(*parts):
    return 200, {
        "candidates": [{"content": {"role": "model", "parts": list(parts)}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10},
    }


def text(value):
    return reply({"text": value if isinstance(value, str) else json.dumps(value)})


def call(tool, **args):
    return {"functionCall": {"name": tool, "args": args}}


def failure(code):
    return code, {"error": {"code": code, "message": "scripted failure", "status": "UNAVAILABLE"}}


BLOCKED = 200, {"promptFeedback": {"blockReason": "SAFETY"}}


class GeminiServer(ThreadingHTTPServer):
    """Answers from `script` in order, then with `otherwise`. An answer may be a function of the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.heads = []
        self.script = []
        self.otherwise = failure(400)
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def will(self, *answers):
        self.script.extend(answers)

    def handle_error(self, request, client_address):
        """A client that timed out has hung up, which is no fault."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.heads.append((self.path, self.headers))
        answer = self.server.script.pop(0) if self.server.script else self.server.otherwise
        status, body = answer(request) if callable(answer) else answer
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass
