"""Reading LIGHT's pickles without letting them run code."""

import pickle
from pathlib import Path
from typing import Any

from useevents.errors import UserError
from useevents.files import MAX_FILE_BYTES

# Pickle builds these by name. `list` and the like also appear as a defaultdict's factory.
_PLAIN_TYPES = {
    *(
        (module, name)
        for module in ("builtins", "__builtin__")
        for name in ("bool", "dict", "float", "frozenset", "int", "list", "set", "str", "tuple")
    ),
    ("collections", "Counter"),
    ("collections", "OrderedDict"),
    ("collections", "defaultdict"),
}


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _PLAIN_TYPES:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which could run code")
        return super().find_class(module, name)


def load_plain_pickle(path: Path) -> Any:
    """The contents of a pickle that holds only text, numbers and containers of them."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_FILE_BYTES >> 30} GiB. Split it into parts.")
    with path.open("rb") as file:
        try:
            return _PlainUnpickler(file).load()
        except Exception as error:  # A damaged pickle can raise almost anything.
            raise UserError(
                f"{path} is not a pickle of plain data: {str(error) or type(error).__name__}. "
                "Download LIGHT's files again with 'useevents data fetch'."
            ) from None
