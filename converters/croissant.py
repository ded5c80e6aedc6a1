"""A dataset's metadata in MLCommons' Croissant 1.0 format."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from useevents.converters.dataset_card import Datasheet
from useevents.converters.export_folder import file_hash
from useevents.converters.parquet import PARQUET_SCHEMA
from useevents.converters.releases import Release
from useevents.converters.split_files import Divided

CROISSANT_FILE = "croissant.json"

_TERMS = (
    "citeAs column equivalentProperty extract field fileObject fileProperty fileSet format includes "
    "isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace "
    "samplingRate separator source subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}


def croissant(divided: Divided, release: Release, sheet: Datasheet, folder: Path) -> dict[str, Any]:
    """A record set for each split that has events, read from its Parquet file in `folder`."""
    splits = [name for name, entries in divided.splits.items() if entries]
    optional = {"license": sheet.licence, "citeAs": sheet.citation}
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": sheet.name,
        "description": "Narrated interactions with objects, each grounded as a change to a world graph.",
        "version": f"{release.version}.0.0",
        "datePublished": release.date,
        **{name: value for name, value in optional.items() if value},
        "distribution": [
            {
                "@type": "cr:FileObject",
                **dict.fromkeys(("@id", "name", "contentUrl"), f"{split}.parquet"),
                "encodingFormat": "application/x-parquet",
                "sha256": file_hash(folder / f"{split}.parquet"),
            }
            for split in splits
        ],
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": split,
                "name": split,
                "field": [_field(split, (column.name,), column.type) for column in PARQUET_SCHEMA],
            }
            for split in splits
        ],
    }


def _field(split: str, path: tuple[str, ...], kind: Any) -> dict[str, Any]:
    field: dict[str, Any] = {"@type": "cr:Field", "@id": "/".join((split, *path)), "name": path[-1]}
    if pa.types.is_list(kind):
        field["repeated"], kind = True, kind.value_type
    if pa.types.is_struct(kind):
        return field | {"subField": [_field(split, (*path, part.name), part.type) for part in kind]}
    source: dict[str, Any] = {"fileObject": {"@id": f"{split}.parquet"}, "extract": {"column": path[0]}}
    if path[1:]:
        source["transform"] = {"jsonPath": ".".join(path[1:])}
    return field | {"dataType": "sc:Integer" if pa.types.is_integer(kind) else "sc:Text", "source": source}
