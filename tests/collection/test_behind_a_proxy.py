"""What a real proxy logs, and what a browser sends to another port, holds no secret."""

import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import Error, expect

from tests.support.program import run
from tests.support.prolific import new_id, rehearsal
from tests.support.studies import Server, hand_in, wait_until
from useevents.collection.prolific.publishing import Quote, publish
from useevents.collection.store.claims import held_claim
from useevents.collection.workflow.workers import find_worker

NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr; events {{}}
http {{
    access_log {folder}/proxy.log;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass http://127.0.0.1:{upstream}; }} }}
}}
"""
CADDY = """
{{
    admin off
    skip_install_trust
    auto_https disable_redirects
}}
{scheme}://127.0.0.1:{port} {{
    bind 127.0.0.1
    log
    reverse_proxy 127.0.0.1:{upstream}
}}
"""
COMMANDS = {"nginx": ["-e", "stderr", "-c"], "caddy": ["run", "--adapter", "caddyfile", "--config"]}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def answers(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def proxy(name, folder, port, upstream, scheme="http"):
    """With its access log on, beside its errors."""
    if not (program := shutil.which(name) or shutil.which(name, path="/usr/sbin")):
        pytest.skip(f"no {name}: install it")
    text = {"nginx": NGINX, "caddy": CADDY}[name].format(
        folder=folder, port=port, upstream=upstream, scheme=scheme
    )
    (folder / "config").write_text(text)
    with (folder / "proxy.log").open("a") as log:
        process = subprocess.Popen(
            [program, *COMMANDS[name], folder / "config"], stderr=log, env={"HOME": folder}
        )
    try:
        wait_until(lambda: answers(port))
        yield
    finally:
        process.terminate()
        process.wait()


@contextmanager
def neighbour(cookies):
    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            cookies.append(
                self.headers.get("Cookie", "") + self.headers.get("Referer", "").partition("at-")[2]
            )
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def follow_one_worker(page, name):
    """From the table to their work and back, and by a search for their events. Returns the addresses."""
    page.locator("tr", has_text=name).get_by_role("link", name="1", exact=True).click()
    expect(page.get_by_label("Worker", exact=True)).to_have_value(name)
    with page.expect_navigation():
        page.get_by_label("Stage").select_option("narration")
    visited = [page.url]
    page.locator(".sheet").get_by_role("link", name=name).click()
    expect(page.locator("#table tbody b")).to_have_text([name])
    visited.append(page.url)
    page.get_by_role("link", name="Events", exact=True).click()
    with page.expect_navigation(url=lambda url: "worker=" in url):
        page.get_by_label("Worker", exact=True).fill(name)
        page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    return [*visited, page.url]


@pytest.mark.parametrize("name", COMMANDS)
def test_no_secret_reaches_a_proxys_logs_or_another_port(name, tmp_path, monkeypatch, page):
    port, upstream, visited, heard = free_port(), free_port(), [], []
    with rehearsal(tmp_path / "study", monkeypatch) as on, proxy(name, tmp_path, port, upstream):
        server = Server(on.study, "--public-url", f"http://127.0.0.1:{port}")
        server.port = upstream
        with server:
            publish(on.study, Quote("narration", 3, 100, 100, 5, 2, False))
            submission = wait_until(lambda: on.fake.start(new_id()))
            links = [server.link("ada"), submission.url, server.dashboard]
            for link in links[:2]:
                page.goto(link)
                page.get_by_role("button", name="I agree").click()
                page.wait_for_selector("form.task")
                visited.append(page.url)
            hand_in(
                on.study, held_claim(on.study, find_worker(on.study, submission.participant), "narration")
            )
            page.goto(server.dashboard)
            page.get_by_role("link", name="Workers", exact=True).click()
            visited += follow_one_worker(page, submission.participant)
        for url in [*links, *visited]:
            # Caddy's 502 has no body, which Chromium reports as a failure.
            with page.expect_response(lambda response: response.status == 502), suppress(Error):
                page.goto(url)
            page = page.context.new_page()
        with neighbour(heard) as other:
            for path in ("/", "/dashboard", "/dashboard/workers", "/invite/open"):
                page.goto(other + path)
    logged, cookies = (tmp_path / "proxy.log").read_text(), page.context.cookies()
    secrets = [link.partition("#")[2] for link in links] + [submission.participant, submission.id]
    secrets += [cookie["value"] for cookie in cookies if cookie["httpOnly"]]
    assert (len(secrets), "refused" in logged, "/workers" in logged) == (8, True, True)
    assert [secret for secret in secrets if secret in logged] == []
    assert len(heard) >= 4
    assert not any(heard)


def test_check_names_a_certificate_that_browsers_would_refuse(tmp_path, monkeypatch):
    port = free_port()
    with (
        rehearsal(tmp_path / "study", monkeypatch) as on,
        proxy("caddy", tmp_path, port, free_port(), "https"),
    ):
        on.study.set_meta("url", f"https://127.0.0.1:{port}")
        assert "Check the proxy's certificate" in run("prolific", "check", on.study.folder, status=2).stderr
