import io
import json
import socket

import pytest
from huggingface_hub import constants

from tests.support.datasets import command, contents, events, export
from tests.support.fake_hub import TOKEN, FakeHub
from useevents.errors import UserError


@pytest.fixture
def hub(monkeypatch):
    connect = socket.create_connection

    def loopback_only(address, *arguments, **options):
        assert address == hub.server_address
        return connect(address, *arguments, **options)

    with FakeHub() as hub:
        monkeypatch.setattr(socket, "create_connection", loopback_only)
        # The library derives both from HF_ENDPOINT when it is imported.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        yield hub


@pytest.fixture
def folder(tmp_path):
    export(events(3), tmp_path / "d")
    return tmp_path / "d"


def test_each_version_goes_up_privately_under_its_tag_without_the_users_files(hub, folder):
    first = contents(folder)
    (folder / "worker-names.csv").write_text("ada")
    for _ in range(2):
        command("publish", folder, "lab/events", "--yes")
    export(events(4), folder)
    command("publish", folder, "lab/events", "--yes")
    repo = hub.repos["datasets/lab/events"]
    assert repo["private"]
    assert repo["tags"] == {"v1": first, "v2": {name: contents(folder)[name] for name in first}}


def test_nothing_goes_up_without_a_yes(hub, folder, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    with pytest.raises(UserError, match="Nothing was uploaded"):
        command("publish", folder, "lab/events")
    assert not hub.repos


def test_a_public_repository_is_written_only_on_request(hub, folder):
    command("publish", folder, "lab/events", "--yes", "--public")
    export(events(4), folder)
    with pytest.raises(UserError, match="is public"):
        command("publish", folder, "lab/events", "--yes")
    assert list(hub.repos["datasets/lab/events"]["tags"]) == ["v1"]


def test_a_tag_never_comes_to_mean_other_events(hub, folder, tmp_path):
    command("publish", folder, "lab/events", "--yes")
    export(events(5), tmp_path / "other")
    with pytest.raises(UserError, match="v1 with other events"):
        command("publish", tmp_path / "other", "lab/events", "--yes")
    assert hub.repos["datasets/lab/events"]["files"] == contents(folder)


def test_a_changed_export_a_bad_name_and_a_bad_token_are_named(hub, folder, monkeypatch):
    with pytest.raises(UserError, match="Cannot publish to a/b/c"):
        command("publish", folder, "a/b/c", "--yes")
    monkeypatch.setenv("HF_TOKEN", "expired")
    with pytest.raises(UserError, match="HF_TOKEN"):
        command("publish", folder, "lab/events", "--yes")
    (folder / "train.jsonl").write_text("")
    with pytest.raises(UserError, match="not as it was exported"):
        command("publish", folder, "lab/events", "--yes")


def test_a_model_goes_up_once_trained_and_without_its_scratch_files(hub, tmp_path):
    wanted = ["config.json", "model.safetensors", "tokenizer.json", "training.json"]
    for name in [*wanted, "resume.pt", ".lock"]:
        (tmp_path / name).write_text(json.dumps({"step": 1, "steps": 2}))
    with pytest.raises(UserError, match="not finished"):
        command("publish", tmp_path, "lab/model", "--yes")
    (tmp_path / "training.json").write_text(json.dumps({"step": 2, "steps": 2}))
    command("publish", tmp_path, "lab/model", "--yes")
    [(tag, files)] = hub.repos["models/lab/model"]["tags"].items()
    assert (tag[:8], sorted(files)) == ("weights-", wanted)
