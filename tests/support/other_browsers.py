"""Debian's Firefox and WebKitGTK, by their own protocols: Playwright drives only its own builds."""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from tests.support.studies import wait_until


class Browser:
    def wait_for(self, selector):
        [element] = wait_until(lambda: self.find(using="css selector", value=selector)).values()
        return element


class WebKit(Browser):
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.url += "/session/" + self._call("session", capabilities={})["sessionId"]

    def _call(self, path, **body):
        with urlopen(Request(f"{self.url}/{path}", json.dumps(body).encode())) as response:
            return json.load(response)["value"]

    def find(self, **query):
        with suppress(HTTPError):
            return self._call("element", **query)

    def goto(self, url):
        self._call("url", url=url)

    def click(self, selector):
        def clicked():
            # The driver refuses, and does nothing, until the element can be clicked.
            with suppress(HTTPError):
                return self._call(f"element/{self.wait_for(selector)}/click") is None

        wait_until(clicked)

    def type(self, selector, text):
        self._call(f"element/{self.wait_for(selector)}/value", text=text)


class Firefox(Browser):
    """Marionette: each message is its length, a colon and JSON."""

    def __init__(self, stream):
        self.stream = stream
        self._read()
        self._call("NewSession")

    def _read(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def _call(self, command, **body):
        message = json.dumps([0, 1, f"WebDriver:{command}", body]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._read()
        if error:
            raise LookupError(error["message"])
        return result

    def find(self, **query):
        with suppress(LookupError):
            return self._call("FindElement", **query)["value"]

    def goto(self, url):
        self._call("Navigate", url=url)

    def click(self, selector):
        self._call("ElementClick", id=self.wait_for(selector))

    def type(self, selector, text):
        self._call("ElementSendKeys", id=self.wait_for(selector), text=text)


@contextmanager
def webkit(folder):
    port = _free_port()
    with _listening(port, folder, _program("xvfb-run"), "-a", _program("WebKitWebDriver"), f"--port={port}"):
        yield WebKit(port)


@contextmanager
def firefox(folder):
    port = _free_port()
    (folder / "user.js").write_text(f'user_pref("marionette.port", {port});')
    command = [_program("firefox-esr"), "--headless", "--marionette", "--profile", folder]
    with _listening(port, folder, *command) as connection, connection.makefile("rwb") as stream:
        yield Firefox(stream)


def _program(name):
    return shutil.which(name) or pytest.skip(
        f"there is no {name} (install firefox-esr, webkit2gtk-driver, xvfb)"
    )


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def _listening(port, home, *command):
    def connect():
        with suppress(OSError):
            return socket.create_connection(("127.0.0.1", port))

    with subprocess.Popen(command, env=os.environ | {"HOME": str(home)}, start_new_session=True) as process:
        try:
            with wait_until(connect) as connection:
                yield connection
        finally:
            os.killpg(process.pid, signal.SIGTERM)
