"""Writing an export into a folder that may hold anything else, such as a clone of a Hub repository."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from useevents.converters.releases import Release
from useevents.converters.splits import Placement
from useevents.errors import UserError, describe_invalid, require_format
from useevents.files import atomic_file, read_json, staging_folder, sync_files

MANIFEST = "export.json"
MANIFEST_FORMAT_VERSION = 1

ExportKind = Literal["dataset", "splits", "light"]
IsDispensable = Callable[[Path, Path], bool]
"""Whether nothing is lost when a file that no manifest lists gives way to a new one."""

_KINDS = {"dataset": "a dataset", "splits": "the output of 'split'", "light": "LIGHT worlds"}


class Manifest(BaseModel):
    format_version: int = MANIFEST_FORMAT_VERSION
    kind: ExportKind
    release: Release | None = None
    seed: int | None = None
    placement: Placement | None = None
    """For `split`, which has no study to remember it."""
    files: dict[str, str] = {}
    """The SHA-256 of each file that the export wrote."""
    replacing: dict[str, str] = {}
    """The same for the export before, while its files are being replaced."""


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    if not path.is_file():
        return None
    data = read_json(path)
    if isinstance(data, dict):
        require_format(path, "export", data.get("format_version"), MANIFEST_FORMAT_VERSION)
    try:
        manifest = Manifest.model_validate(data)
    except ValidationError as error:
        raise UserError(
            f"{path} is not an export's record ({describe_invalid(error)}). Move it, or name another folder."
        ) from None
    for name in manifest.files | manifest.replacing:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise UserError(f"{path} lists {name}, which is outside its folder. Name another folder.")
    return manifest


def file_hash(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def export_folder(
    folder: Path, manifest: Manifest, is_dispensable: IsDispensable = lambda old, new: False
) -> Iterator[Path]:
    """A scratch folder whose files go into `folder` once all are written.

    They replace only what an earlier export wrote and nobody has changed. Every other file is left alone.
    """
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a folder to write.")
    # Inside the folder if it exists, since it may be a mount, or the only place that can be written.
    with staging_folder(folder / MANIFEST if folder.exists() else folder) as staging:
        new = staging / "new"
        new.mkdir()
        yield new
        written = sorted(filter(Path.is_file, new.rglob("*")))
        files = {path.relative_to(new).as_posix(): str(file_hash(path)) for path in written}
        manifest = manifest.model_copy(update={"files": files})
        _save(manifest, new)
        sync_files(new)
        if not folder.exists():
            new.rename(folder)
            return
        old = _replaceable(folder, new, manifest, is_dispensable)
        # Cut short from here on, the next export still knows both generations of files for its own.
        _save(manifest.model_copy(update={"replacing": old}), folder)
        for name in old.keys() - files.keys():
            (folder / name).unlink()
        for name in [*files, MANIFEST]:
            (folder / name).parent.mkdir(exist_ok=True)
            (new / name).replace(folder / name)


def _save(manifest: Manifest, folder: Path) -> None:
    with atomic_file(folder / MANIFEST) as file:
        file.write(manifest.model_dump_json(indent=1, exclude_none=True) + "\n")


def _replaceable(
    folder: Path, new: Path, manifest: Manifest, is_dispensable: IsDispensable
) -> dict[str, str]:
    """The hashes of the files that will go. Raises if one of them is the user's."""
    earlier = read_manifest(folder) or Manifest(kind=manifest.kind)
    if earlier.kind != manifest.kind:
        raise UserError(f"{folder} holds {_KINDS[earlier.kind]}. Name another folder.")
    listed = earlier.files | earlier.replacing
    found = {name: file_hash(folder / name) for name in manifest.files | listed if (folder / name).exists()}
    for name, digest in found.items():
        if digest and digest in (source.get(name) for source in (earlier.files, earlier.replacing)):
            continue
        if digest and digest == manifest.files.get(name):
            continue
        if name in listed:
            cause = "was changed after it was exported"
        elif digest and is_dispensable(folder / name, new / name):
            continue
        else:
            cause = "is not from an earlier export, or was changed since"
        hint = " A study keeps your own sections of the card in its card.md." * (name == "README.md")
        raise UserError(
            f"{folder / name} {cause}, so nothing was written. Move it away, or name another folder.{hint}"
        )
    return {name: digest for name, digest in found.items() if digest}
