"""Small HTTP servers on loopback that stand in for a hosted model or the hub."""

import json
import math
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-not-a-real-key"


@contextmanager
def serving(script):
    """`script.respond(path, headers, body)` gives a status, headers and something for JSON."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, answer = script.respond(self.path, self.headers, body)
            data = json.dumps(answer).encode()
            self.send_response(status)
            for name, value in (
                {"Content-Type": "application/json", "Content-Length": len(data)} | headers
            ).items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(data)

        do_GET = do_HEAD = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        script.address = f"http://127.0.0.1:{server.server_port}"
        yield script
        server.shutdown()


def completion(text, finish_reason="stop", odds=None, **message):
    tops = [{"token": token, "logprob": math.log(p)} for token, p in (odds or {}).items()]
    choice = {"index": 0, "finish_reason": finish_reason}
    choice["message"] = {"role": "assistant", "content": text, **message}
    choice["logprobs"] = odds and {"content": [{**tops[0], "top_logprobs": tops}]}
    usage = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}
    return 200, {}, {"id": "1", "model": "big-2027", "choices": [choice], "usage": usage}


def failure(status, message="no", code=None, **headers):
    return status, headers, {"error": {"message": message, "code": code}}


class StandIn:
    """By default it answers in capitals. A test may replace `answer`, which gets the prompt."""

    def __init__(self):
        self.requests = []
        self.answer = lambda prompt: completion(prompt.upper())

    def respond(self, path, headers, body):
        assert (path, headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
        self.requests.append(request := json.loads(body))
        return self.answer(request["messages"][-1]["content"])

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]
