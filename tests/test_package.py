"""The package as it is built and installed."""

import ast
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.support.program import refusal, run

ROOT = Path(__file__).parents[1]
MAPPED = ("collection", "converters", "frontends", "grounding", "training")
MAY_IMPORT = {
    "core": set(),
    "converters": {"core"},
    "frontends": {"core", "converters"},
    "grounding": {"core", "converters"},
    "training": {"core", "converters", "grounding"},
    "collection": {"core", "converters", "frontends", "grounding", "training"},
    "cli": {"core", *MAPPED},
}


def installed_names():
    """Each source or data file, with its path inside the wheel."""
    for folder in ("useevents", *MAPPED):
        for path in sorted((ROOT / folder).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                name = path.relative_to(ROOT).as_posix()
                yield path, name if folder == "useevents" else f"useevents/{name}"


def layer(module):
    part = [*module.split("."), ""][1]
    return "cli" if part == "__main__" else part if part in MAY_IMPORT else "core"


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_one_way():
    wrong = []
    for path, name in installed_names():
        own = layer(name.removesuffix(".py").replace("/", "."))
        for module in imports(path) if path.suffix == ".py" else ():
            ours = module.startswith("useevents.") and layer(module) not in {own, *MAY_IMPORT[own]}
            if ours or (module.startswith("mephisto") and own != "collection"):
                wrong.append(f"{name} imports {module}")
    assert not wrong


def loaded_by(code):
    report = "; import sys; print(*{name.partition('.')[0] for name in sys.modules})"
    return set(subprocess.check_output([sys.executable, "-c", code + report], text=True).split())


def test_help_loads_nothing_heavy():
    heavy = {"torch", "mephisto", "transformers", "pandas", "aiohttp", "openai"}
    assert not loaded_by("import useevents.cli") & heavy


def test_serving_does_not_load_torch():
    loaded = loaded_by("import useevents.collection.server.serving")
    assert "mephisto" in loaded
    assert "torch" not in loaded


@pytest.mark.parametrize(
    "arguments", [["frobnicate"], ["init"], ["clean", "missing.jsonl", "-o", "out.jsonl"]]
)
def test_a_mistyped_command_is_one_line(arguments, tmp_path):
    assert "--help" in refusal(*arguments, cwd=tmp_path)


def test_the_program_says_its_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert run("--version").stdout == f"useevents {project['version']}\n"


def test_the_program_runs_in_an_ascii_locale():
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "Commands:" in run("--help", env=ascii_only).stdout


@pytest.mark.parametrize("entry", ["cli", "collection.results"])
def test_windows_is_told_to_use_wsl_before_any_library_is_imported(entry):
    # With -S no library can be found, so only a refusal that comes first is seen.
    code = f"import sys; sys.platform = 'win32'; import useevents.{entry}"
    result = subprocess.run([sys.executable, "-S", "-c", code], capture_output=True, text=True, cwd=ROOT)
    [line] = result.stderr.splitlines()
    assert result.returncode == 2
    assert line.startswith("Error: On Windows, useevents needs WSL.")


def build(kind, source, output):
    code = f"from setuptools.build_meta import build_{kind}; build_{kind}({str(output)!r})"
    subprocess.run([sys.executable, "-P", "-c", code], cwd=source, check=True, capture_output=True)


@pytest.mark.parametrize("through_sdist", [False, True])
def test_the_wheel_holds_every_source_and_data_file(tmp_path, through_sdist):
    source = tmp_path / "source"
    for folder in ("useevents", *MAPPED):
        shutil.copytree(ROOT / folder, source / folder, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    if through_sdist:
        build("sdist", source, tmp_path)
        with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
            sdist.extractall(tmp_path / "unpacked", filter="data")
        [source] = (tmp_path / "unpacked").iterdir()
    build("wheel", source, tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("useevents/")}
    assert packed == {name for _, name in installed_names()}
