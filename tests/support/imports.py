"""What a file would bring to a study, by sort."""

from types import SimpleNamespace

from useevents.converters.columns import Columns
from useevents.converters.imports import Told, import_outcomes, new_work
from useevents.converters.refusal import Reject
from useevents.events import Event


def read_import(path, columns=None):
    read = list(import_outcomes(path, columns or Columns(), new_work))
    return SimpleNamespace(
        narrations=[(one.id, one.narration) for one in read if isinstance(one, Told)],
        events=[one for one in read if isinstance(one, Event)],
        rejects=[one for one in read if isinstance(one, Reject)],
    )
