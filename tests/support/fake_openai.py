"""An OpenAI-compatible chat endpoint on loopback, in a thread.

with FakeOpenAI() as endpoint:
    endpoint.script = ["refuse", 500]  # The next two requests; later ones get `endpoint.default`.
    drafter = Drafter(endpoint.settings())

A behaviour is "valid", "refuse", "cut_off", "not_json", "not_executable", "filtered", "no_usage", "web_page",
"stall" (until `release()`), "hang_up", an HTTP status, a dict to send as the model's reply, or a function of
the request and a valid completion that gives another behaviour, or a status and a body.
"""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from useevents.grounding.settings import DrafterSettings

MODEL = "fake-model"
PROMPT_TOKENS = 900
COMPLETION_TOKENS = 120


def valid_reply(question):
    """A reply that executes: in a normal event the secondary object gains `marked`."""
    if "secondary" not in question:
        return _one_object_reply(question["primary"]["name"], question["kind"])
    primary, secondary = question["primary"]["name"], question["secondary"]["name"]
    reply = {
        "observer": f"{{actor}} works at the {secondary} with the {primary}.",
        "held": "primary",
    }
    if question["kind"] == "normal":
        same = {"needs": [], "place": "not moved", "gains": [], "loses": [], "description": ""}
        reply["primary"] = same | {"name": primary, "place": "held"}
        reply["secondary"] = same | {"name": secondary, "gains": ["marked"]}
        reply["created"] = []
    return reply


def _one_object_reply(name, kind):
    kicked = {
        "name": name,
        "needs": [],
        "place": "not moved",
        "gains": ["dented"],
        "loses": [],
        "description": "",
    }
    reply = {"observer": f"{{actor}} kicks the {name}.", "held": "none"}
    return reply | ({"primary": kicked, "created": []} if kind == "normal" else {})


class FakeOpenAI:
    def __init__(self, default="valid", *, key=None, port=0, delay=0.0):
        self.default = default
        self.script = []
        self.key = key
        self.delay = delay
        self.requests = []
        self.authorizations = []
        self.most_at_once = 0
        self._at_once = 0
        self._lock = threading.Lock()
        self._released = threading.Event()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.fake = self
        self.port = self._server.server_port
        self.base_url = f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release()
        self._server.shutdown()
        self._server.server_close()

    def release(self):
        """Let stalled requests, now and later, have valid replies."""
        self._released.set()

    def settings(self, **changes):
        ours = {"backend": "openai", "model": MODEL, "base_url": self.base_url, "connection_retries": 0}
        return DrafterSettings(**ours | changes)

    @property
    def questions(self):
        """What each request asked about: kind, primary, secondary, action and narration."""
        return [_question(request) for request in self.requests]

    def answer(self, path, authorization, request):
        with self._lock:
            self.requests.append(request)
            self.authorizations.append(authorization)
            behaviour = self.script.pop(0) if self.script else self.default
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        if callable(behaviour):
            behaviour = behaviour(request, _completion("valid", _question(request)))
        time.sleep(self.delay)
        if behaviour == "stall":
            self._released.wait()
        with self._lock:
            self._at_once -= 1
        if self.key and authorization != f"Bearer {self.key}":
            return _error(401, f"Incorrect API key provided: {authorization}", "invalid_api_key")
        if path != "/v1/chat/completions" or request["model"] != MODEL:
            return _error(404, "No such model", "model_not_found")
        if isinstance(behaviour, tuple):
            return behaviour[0], json.dumps(behaviour[1])
        if isinstance(behaviour, int):
            return _error(behaviour, f"Told to fail\nfor {authorization}", None)
        if behaviour == "filtered":
            return _error(400, "The prompt was filtered", "content_filter")
        if behaviour == "hang_up":
            return None, ""
        if behaviour == "web_page":
            return 200, "<html>Sign in</html>"
        return 200, json.dumps(_completion(behaviour, _question(request)))


def _question(request):
    return json.loads(request["messages"][-1]["content"])


def _error(status, message, code):
    return status, json.dumps({"error": {"message": message, "type": "error", "param": None, "code": code}})


def _completion(behaviour, question):
    reply = behaviour if isinstance(behaviour, dict) else valid_reply(question)
    if behaviour == "not_executable" and "primary" in reply:
        reply["primary"]["place"] = reply["secondary"]["place"] = "in the other"
    elif behaviour == "not_executable":
        reply["observer"] = ""
    message = {"role": "assistant", "content": json.dumps(reply), "refusal": None}
    if behaviour == "refuse":
        message |= {"content": None, "refusal": "I cannot help with that."}
    elif behaviour == "cut_off":
        message["content"] = message["content"][:40]
    elif behaviour == "not_json":
        message["content"] = "Certainly! Here is the grounding."
    finish_reason = "length" if behaviour == "cut_off" else "stop"
    completion = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": MODEL,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
    }
    if behaviour != "no_usage":
        completion["usage"] = {
            "prompt_tokens": PROMPT_TOKENS,
            "completion_tokens": COMPLETION_TOKENS,
            "total_tokens": PROMPT_TOKENS + COMPLETION_TOKENS,
        }
    return completion


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        if not sent:  # The client was killed between its headers and its body.
            return
        request = json.loads(sent)
        status, body = self.server.fake.answer(self.path, self.headers["Authorization"], request)
        if status is None:
            return
        with suppress(ConnectionError):  # A stalled request's client has often left.
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body.encode())))
            self.send_header("Retry-After-Ms", "10")
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
