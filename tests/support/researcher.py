"""The dashboard of a served study, used over HTTP as the researcher's browser uses it."""

import json
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlsplit

from useevents.collection.dashboard.app import dashboard_path


class Reply(NamedTuple):
    status: int
    text: str
    headers: object

    @property
    def json(self):
        return json.loads(self.text)


def request(url, method, path, headers=None, body=None):
    """One request, with the path as given, no other headers, and no redirect followed."""
    connection = HTTPConnection(urlsplit(url).netloc)
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.read().decode(), response.headers)
    finally:
        connection.close()


def enter(url, link):
    """What the page of a link posts."""
    path, _, secret = link.partition("#")
    return request(url, "POST", path, body=f"link={secret}")


class Researcher:
    def __init__(self, study):
        self.url = study.url
        self.cookie = enter(self.url, dashboard_path(study)).headers["Set-Cookie"].split(";")[0]

    def get(self, path=""):
        return request(self.url, "GET", f"/dashboard{path}", {"Cookie": self.cookie})

    def post(self, path, **body):
        headers = {"Cookie": self.cookie, "Origin": self.url, "Content-Type": "application/json"}
        return request(self.url, "POST", f"/dashboard{path}", headers, json.dumps(body))
