"""Running the installed program as a user does."""

import subprocess
import sys

PROGRAM = [sys.executable, "-m", "useevents"]


def run(*arguments, status=0, **options):
    result = subprocess.run([*PROGRAM, *map(str, arguments)], capture_output=True, text=True, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def refusal(*arguments, **options):
    """The one line with which the program refuses a user's mistake."""
    stderr = run(*arguments, status=2, **options).stderr
    assert "Traceback" not in stderr
    line = stderr.strip().splitlines()[-1]
    assert line.startswith("Error: ")
    return line
