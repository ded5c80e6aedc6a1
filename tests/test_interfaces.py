"""benchmarks/interfaces.py leaves nothing out, and the program says when it is busy."""

import re
import sys
import time
from pathlib import Path

import click
import pytest

from benchmarks import interface_list as listed
from tests.support.studies import make_study
from useevents import progress
from useevents.cli import cli
from useevents.cli.tables import print_table
from useevents.collection.dashboard.app import attach_dashboard
from useevents.collection.web.guards import guarded_app

DOCS = Path(__file__).parents[1] / "docs"


def command_names(group, *above):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        is_group = isinstance(command, click.Group)
        yield from command_names(command, *above, name) if is_group else [" ".join([*above, name])]


def test_every_command_is_timed_or_runs_a_model():
    untimed = {
        name
        for name in command_names(cli)
        if not any(line.startswith(f"{name} ") for line in listed.COMMANDS)
    }
    assert untimed == listed.MODEL_COMMANDS


def test_every_dashboard_route_is_timed_or_runs_a_model(tmp_path):
    with make_study(tmp_path / "study") as study:
        attach_dashboard(app := guarded_app(study))
    routes = {f"{route.method} {route.resource.canonical}" for route in app.router.routes()}
    timed = [" ".join(line.split()[:2]).partition("?")[0] for line in listed.PAGES]
    untimed = {
        route
        for route in routes
        if re.match("(GET|POST) /dashboard(/(?!at-)|$)", route)
        and not any(re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", route), line) for line in timed)
    }
    assert untimed == listed.MODEL_PAGES


def test_every_documented_python_name_is_timed_or_runs_a_model():
    shown = "\n".join(page.read_text("utf-8") for page in DOCS.glob("*.md"))
    names = set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^from useevents\S* import (.*)", shown))))
    codes = " ".join(code for code, _ in listed.CALLS.values())
    timed = set(re.findall(r"\w+", re.sub("'.*?'", "", codes)))
    assert names - timed == listed.MODEL_CALLS


@pytest.mark.parametrize("is_terminal", [True, False])
def test_long_work_shows_its_count_on_a_terminal_and_leaves_no_trace(is_terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(progress, "REDRAW_SECONDS", 0.01)
    with progress.working("Importing"):
        for number in progress.tracked(range(3), "Reading"):
            time.sleep(0.5 * (number == 2))
    progress.note("Done.")
    *drawn, last = capsys.readouterr().err.split("\r")
    assert last == "Done.\n"
    assert any(line.startswith("Reading: 2 of 3 (") for line in drawn) == is_terminal
    assert not is_terminal or drawn[-1].isspace()


def test_a_table_is_folded_to_a_terminal_by_the_places_that_letters_take(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "20")
    print_table(["name", "about"], [["剣", "a [long] blade of steel"], ["cup", None]])
    assert click.unstyle(capsys.readouterr().out).splitlines() == [
        "name   about",
        "─" * 20,
        "剣     a [long]",
        "       blade of",
        "       steel",
        "cup",
    ]
