"""The workers who hold a qualification in a user's own Mephisto database, which is only read."""

import sqlite3
from contextlib import closing
from pathlib import Path

from useevents.errors import UserError

NAMES_SHOWN = 20


def read_qualified_workers(path: Path, qualification: str) -> list[str]:
    """As in Mephisto, a value of 0 is not holding it: that is how a failed onboarding is recorded."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'agent_claims'").fetchone():
                raise UserError(
                    f"{path} is a useevents study's, and holds pseudonyms only. "
                    "Take the names from 'useevents workers list'."
                )
            known = [name for (name,) in db.execute("SELECT qualification_name FROM qualifications")]
            holders = db.execute(
                "SELECT worker_name FROM granted_qualifications JOIN qualifications USING (qualification_id) "
                "JOIN workers USING (worker_id) WHERE qualification_name = ? AND value ORDER BY worker_id",
                [qualification],
            ).fetchall()
    except sqlite3.DatabaseError as error:
        raise UserError(
            f"{path} cannot be read as a Mephisto database ({error}). Name its data folder's database.db."
        ) from None
    if qualification not in known:
        choices = ", ".join(known[:NAMES_SHOWN]) or "none"
        raise UserError(f"{path} has no qualification '{qualification}'. It has: {choices}.")
    if not holders:
        raise UserError(f"Nobody in {path} holds '{qualification}' with a value other than 0.")
    return [name for (name,) in holders]
