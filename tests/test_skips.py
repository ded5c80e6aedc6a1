"""A skipped test is named on a user's machine, and fails in CI."""

import os
import subprocess
import sys

from tests.support.skips import NO_SKIPS
from tests.test_package import ROOT


def outcome(folder, **variables):
    (folder / "test_module.py").write_text(
        "import pytest\npytest.skip('it is late', allow_module_level=True)"
    )
    (folder / "test_cases.py").write_text(
        "import pytest\n"
        "def test_passes(): assert True\n"
        "def test_skips(): pytest.skip('it rains')\n"
        "@pytest.mark.skipif(True, reason='it rains')\n"
        "def test_is_marked(): assert True\n"
    )
    command = [sys.executable, "-m", "pytest", "-p", "tests.support.skips", "--continue-on-collection-errors"]
    alone = {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", NO_SKIPS: ""}
    return subprocess.run(
        command, cwd=folder, env=os.environ | alone | variables, capture_output=True, text=True
    )


def test_what_was_left_out_is_said_in_one_line(tmp_path):
    result = outcome(tmp_path)
    assert result.returncode == 0
    assert "\nTests left out: 2 as it rains; 1 as it is late.\n" in result.stdout


def test_in_ci_every_kind_of_skip_fails(tmp_path):
    assert f"{NO_SKIPS}=1 make test" in (ROOT / ".ci/run").read_text()
    result = outcome(tmp_path, **{NO_SKIPS: "1"})
    assert result.returncode == 1
    assert "1 failed, 1 passed, 2 errors" in result.stdout
