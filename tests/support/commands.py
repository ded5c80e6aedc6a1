"""Running a command in this process, which is quicker than starting the program."""

import pytest
from click.testing import CliRunner

from useevents.cli import cli
from useevents.errors import UserError


def command(*arguments):
    result = CliRunner(mix_stderr=False).invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def refused(*arguments):
    with pytest.raises(UserError) as raised:
        command(*arguments)
    return str(raised.value)
