import hashlib
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.program import refusal, run
from useevents.converters.downloads import SOURCES, download
from useevents.errors import UserError

CONTENT = b"x" * 200_000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A loopback server's address and the folder that it serves."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (folder := tmp_path / "served").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", folder
        server.shutdown()


def test_a_file_is_fetched_with_progress_and_only_once(mirror, tmp_path):
    url, served = mirror
    (served / "a").write_bytes(CONTENT)
    reports = []
    download(f"{url}/a", SHA256, tmp_path / "a", lambda *report: reports.append(report))
    (served / "a").unlink()
    download(f"{url}/a", SHA256, tmp_path / "a", print)
    assert (tmp_path / "a").read_bytes() == CONTENT
    assert reports[0][0] < reports[-1][0] == reports[-1][1] == len(CONTENT)


@pytest.mark.parametrize(("name", "cause"), [("short", "SHA-256 is wrong"), ("absent", "not found")])
def test_a_failed_download_leaves_nothing(mirror, tmp_path, name, cause):
    url, served = mirror
    (served / "short").write_bytes(CONTENT[:-1])
    with pytest.raises(UserError, match=cause):
        download(f"{url}/{name}", SHA256, tmp_path / "out" / name, print)
    assert not list((tmp_path / "out").iterdir())


def test_a_server_that_is_down_is_said_plainly(mirror, tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match=r"/a: \[Errno \d+\] Connection refused\. Check"):
            download(f"http://127.0.0.1:{silent.getsockname()[1]}/a", SHA256, tmp_path / "a", print)


def test_a_download_over_the_limit_is_stopped(mirror, tmp_path, monkeypatch):
    url, served = mirror
    (served / "a").write_bytes(CONTENT)
    monkeypatch.setattr("useevents.converters.downloads.MAX_FILE_BYTES", 1000)
    with pytest.raises(UserError, match="is over"):
        download(f"{url}/a", SHA256, tmp_path / "out" / "a", print)
    assert not list((tmp_path / "out").iterdir())


def test_a_users_own_file_is_not_overwritten(mirror, tmp_path):
    (tmp_path / "a").write_text("mine")
    with pytest.raises(UserError, match="Move or delete"):
        download(f"{mirror[0]}/a", SHA256, tmp_path / "a", print)
    assert (tmp_path / "a").read_text() == "mine"


def test_the_command_accepts_lights_real_files_and_reports_those_missing(mirror, shared, tmp_path):
    url, served = mirror
    for path in [shared / "light/objects.json", *(shared / "light/worlds").iterdir()]:
        (served / path.name).symlink_to(path)
    command = ["data", "fetch", tmp_path / "light", "--mirror", url, "--only", "objects", "--only", "worlds"]
    assert "1 of 12 files are missing" in refusal(*command)
    (served / "objs.csv").symlink_to(shared / "light/objects.csv")
    wanted = [source.target(tmp_path / "light") for source in SOURCES if source.group in command]
    assert run(*command).stdout.split() == [str(path) for path in wanted if path.exists()] != []
