import re
from pathlib import Path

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


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    write_splits(clean_file(STARTER_EVENTS)[0], tmp_path / "dataset", seed=0)
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)[1], {})
    assert "ADD: " in capsys.readouterr().out


def test_every_import_that_a_page_shows_works():
    lines = [line for page in PAGES for line in re.findall(r"(?m)^from useevents.*", page.read_text("utf-8"))]
    assert lines
    exec("\n".join(lines), {})
