"""A stand-in on loopback for a server that speaks OpenAI's protocol."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text, end="stop", read=10**4, **more):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": end, **more}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": read}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self)
        self._send(*self.server.answer(self.body))

    def do_GET(self):
        self._send(200, {"status": "ok"})

    def _send(self, status, content, headers=()):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for header in {"Content-Length": len(content), **dict(headers)}.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def stand_in(answer=lambda _: completion("Fine."), port=0):
    """`answer` gives a request's status, content and perhaps headers."""
    with _Server(("127.0.0.1", port), _Handler) as server:
        server.answer, server.requests, server.address = answer, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
