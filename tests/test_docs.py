import re
from pathlib import Path

import click

from useevents.cli import cli
from useevents.converters.cleanup import clean_file
from useevents.converters.split_files import write_splits
from useevents.training.tasks.sources import STARTER_EVENTS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert not [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme]


def test_every_command_that_a_page_shows_has_the_options_shown():
    texts = [page.read_text("utf-8").replace("\\\n", " ") for page in PAGES]
    blocks = "".join(block for text in texts for block in re.findall(r"(?s)```sh\n(.*?)```", text))
    lines = re.findall(r"(?m)^useevents ([^#|\n]*)", blocks)
    wrong = []
    for line in lines:
        command = cli
        for word in line.split():
            if isinstance(command, click.MultiCommand) and word.lower() != "study":
                command = command.get_command(click.Context(command), word)
        known = [name for option in command.params for name in option.opts + option.secondary_opts]
        wrong += [f"{line}: {name}" for name in re.findall(r" (--?[a-z-]+)", line) if name not in known]
    assert lines
    assert not wrong


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    write_splits(clean_file(STARTER_EVENTS)[0], tmp_path / "dataset", seed=0)
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)[1], {})
    assert "ADD: " in capsys.readouterr().out


def test_every_import_that_a_page_shows_works():
    lines = [line for page in PAGES for line in re.findall(r"(?m)^from useevents.*", page.read_text("utf-8"))]
    assert lines
    exec("\n".join(lines), {})
