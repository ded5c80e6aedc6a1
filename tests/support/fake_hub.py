"""A loopback stand-in for the routes of the Hugging Face Hub that `publish` uses."""

import base64
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "stand-in"


class FakeHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def answer(self, path, body):
        if path == "/api/validate-yaml":
            return 200, {}
        if path == "/api/repos/create":
            asked = json.loads(body)
            key = f"{asked['type']}s/{asked['organization']}/{asked['name']}"
            status = 409 if key in self.repos else 200
            self.repos.setdefault(key, {"private": asked["visibility"] == "private", "files": {}, "tags": {}})
            return status, {"url": f"{self.url}/{key.removeprefix('models/')}"}
        key, route, rest = re.fullmatch(r"(?:/api)?/(\w+/[^/]+/[^/]+)/?(\w*)/?(.*)", path).groups()
        repo = self.repos[key]
        match route:
            case "":
                return 200, {"id": key.partition("/")[2], "private": repo["private"]}
            case "refs":
                tags = [{"name": tag, "ref": f"refs/tags/{tag}", "targetCommit": "0"} for tag in repo["tags"]]
                return 200, {"branches": [], "converts": [], "tags": tags}
            case "preupload":
                mode = {"uploadMode": "regular", "shouldIgnore": False}
                return 200, {"files": [{"path": file["path"], **mode} for file in json.loads(body)["files"]]}
            case "commit":
                files = [
                    line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"
                ]
                repo["files"] = repo["files"] | {f["path"]: base64.b64decode(f["content"]) for f in files}
                return 200, {
                    "commitUrl": f"{self.url}/{key.removeprefix('models/')}/commit/0",
                    "commitOid": "0",
                }
            case "tag":
                repo["tags"][json.loads(body)["tag"]] = repo["files"]
                return 200, {}
            case "resolve":
                tag, _, name = rest.partition("/")
                return 200, repo["tags"][tag][name]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = 401, {"error": "Invalid credentials"}
        if self.headers.get("Authorization") == f"Bearer {TOKEN}":
            status, answer = self.server.answer(self.path.partition("?")[0], body)
        content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", hashlib.sha1(content).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_POST = do_HEAD = do_GET

    def log_message(self, *_):
        pass
