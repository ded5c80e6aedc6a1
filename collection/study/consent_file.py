"""consent.txt: what workers agree to, in Markdown."""

from pathlib import Path

from useevents.errors import UserError
from useevents.files import read_text

CONSENT_FILE = "consent.txt"
MAX_CONSENT_BYTES = 200_000


def read_consent(path: Path) -> str:
    """The same text whichever editor saved it."""
    if not path.is_file():
        raise UserError(f"{path} is missing. Write in it what workers agree to.")
    if path.stat().st_size > MAX_CONSENT_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_CONSENT_BYTES:,} bytes.")
    if text := "\n".join(read_text(path).splitlines()).strip():
        return text
    raise UserError(f"{path} is empty. Write in it what workers agree to.")
