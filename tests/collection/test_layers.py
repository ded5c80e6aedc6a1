"""The order of collection's layers, and where SQL and the big libraries may stand."""

import ast
import re

from tests.test_package import ROOT, imports

LAYERS = [
    "store", "study", "workflow", "drafting", "stages", "pay", "prolific", "providers", "reports", "transfer",
    "mephisto_runs", "results", "web", "dashboard", "server", "scripted",
]  # fmt: skip
ONLY_IN = {
    "mephisto": {"mephisto_runs", "results"},
    # Prolific's client, and its fake.
    "aiohttp": {"prolific", "web", "dashboard", "server", "scripted"},
}
SQL = re.compile(
    r"\b(SELECT .+|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|[A-Z]+ TABLE|PRAGMA|VACUUM)\b"
)
TAKES_SQL = re.compile(
    r"\b_?(study|db)\.(connection|(stream|records?|rows?|exists|value|number|column|pairs|execute(_many)?|"
    r"insert|update)\()"
)
COLLECTION = ROOT / "collection"
MODULES = [path for path in sorted(COLLECTION.rglob("*.py")) if path != COLLECTION / "__init__.py"]


def layer_of(path):
    return path.relative_to(COLLECTION).parts[0].removesuffix(".py")


def has_sql(path):
    source = path.read_text("utf-8")
    texts = (node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))
    return bool(TAKES_SQL.search(source)) or any(SQL.search(text) for text in texts if isinstance(text, str))


def test_every_module_is_in_a_layer_and_the_docs_list_them_in_order():
    assert set(map(layer_of, MODULES)) == set(LAYERS)
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    table = page.partition("| In `collection/` |")[2].partition("\n\n")[0]
    assert re.findall(r"(?m)^\| `(\w+)", table) == LAYERS


def test_each_layer_imports_only_those_before_it():
    upward = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in MODULES
        for name in imports(path)
        if name.startswith("useevents.collection.")
        and LAYERS.index(name.split(".")[2]) > LAYERS.index(layer_of(path))
    ]
    assert not upward


def test_mephisto_and_the_web_library_stay_in_their_layers():
    astray = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in MODULES
        for name in imports(path)
        if layer_of(path) not in ONLY_IN.get(name.split(".")[0], LAYERS)
    ]
    assert not astray


def test_only_the_store_has_sql_for_the_study():
    commands = sorted((ROOT / "useevents/cli").rglob("*.py"))
    with_sql = {path.relative_to(ROOT).as_posix() for path in [*MODULES, *commands] if has_sql(path)}
    assert "collection/store/ledger.py" in with_sql
    # These query Mephisto's own database.
    assert {name for name in with_sql if not name.startswith("collection/store/")} == {
        "collection/mephisto_runs/database.py"
    }
