"""Finding a mistyped placeholder in a study's wording, before workers read it."""

import re
from pathlib import Path

from useevents.errors import UserError
from useevents.events import ACTOR
from useevents.files import read_text

TASKS = "{tasks}"
_BRACED = re.compile(r"\{+ *(\w++)(?! *=)(?: *\}+)?|\b(\w++)\}+")


def check_placeholders(path: Path, setting: str | None) -> None:
    """The advert is a template, so any word in braces counts there. Elsewhere only a near miss does."""
    own = TASKS if path.stem == "advert" else ACTOR
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), 1):
        if path.suffix == ".toml" and line.lstrip().startswith("#"):
            continue
        for found in _BRACED.finditer(line):
            typed, word = found[0], (found[1] or found[2]).lower()
            is_unknown = own == TASKS and typed[0] + typed[-1] == "{}"
            if typed != own and typed not in (setting or "") and (is_unknown or _is_near_miss(word)):
                raise UserError(
                    f"{path} line {number}: {typed} would be shown as it stands. "
                    f"Write {own}, this file's one placeholder, or leave out the braces."
                )


def _is_near_miss(word: str) -> bool:
    from rapidfuzz.distance import OSA  # Slow to import, and sound wording never gets here.

    return any(OSA.distance(word, meant.strip("{}")) <= 1 for meant in (TASKS, ACTOR))
