"""Imports Mephisto 1.1.1, unmodified, on a current Python and without its side effects.

Import this module before any name from `mephisto`. Every patch ends with the import.
"""

import dataclasses
import importlib
import logging
import os
import shutil
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

_USED_AS_DEFAULTS = {"TaskRunArgs", "DatabaseArgs", "MephistoConfig"}
_real_dataclass = dataclasses.dataclass
_real_makedirs = os.makedirs


def _hashable_dataclass(cls: Any = None, /, **options: Any) -> Any:
    """Python 3.11 refuses an unhashable default, and Mephisto has three."""
    if cls is None:
        return partial(_hashable_dataclass, **options)
    made = _real_dataclass(cls, **options)
    if cls.__name__ in _USED_AS_DEFAULTS:
        made.__hash__ = object.__hash__
    return made


def _makedirs_except_heroku(name: str, *arguments: Any, **options: Any) -> None:
    """Its Heroku architect makes a folder in site-packages, which may be read-only."""
    if Path(name).parts[-2:] != ("tmp", "heroku"):
        _real_makedirs(name, *arguments, **options)


@contextmanager
def _stand_in_modules() -> Iterator[None]:
    dir_util = ModuleType("distutils.dir_util")
    vars(dir_util)["copy_tree"] = partial(shutil.copytree, dirs_exist_ok=True)
    # distutils is gone from Python 3.12, and detoxify would import torch.
    stand_ins: dict[str, Any] = {"distutils.dir_util": dir_util, "detoxify": None}
    added = stand_ins.keys() - sys.modules.keys()
    sys.modules.update({name: stand_ins[name] for name in added})
    try:
        yield
    finally:
        for name in added:
            del sys.modules[name]


def _import_mephisto() -> None:
    # It sets up the root logger unless that has a handler already.
    placeholder = logging.NullHandler()
    logging.root.addHandler(placeholder)
    with (
        tempfile.TemporaryDirectory() as home,
        # It writes ~/.mephisto/config.yml, which nothing reads once a database has a path.
        patch.dict(os.environ, HOME=home, USERPROFILE=home),
        patch("dataclasses.dataclass", _hashable_dataclass),
        patch("os.makedirs", _makedirs_except_heroku),
        _stand_in_modules(),
        warnings.catch_warnings(action="ignore"),
    ):
        for module in (
            "operations.operator",
            "abstractions.databases.local_singleton_database",
            "tools.data_browser",
        ):
            importlib.import_module(f"mephisto.{module}")
    logging.root.removeHandler(placeholder)
    # Each of its loggers prints to standard output, which is ours for data.
    for logger in sys.modules["mephisto.utils.logger_core"].loggers.values():
        logger.handlers.clear()
        logger.setLevel(logging.WARNING)


_import_mephisto()
