"""The README.md of an exported dataset, whose front matter also tells `datasets` what to load."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import yaml

from useevents.converters.parquet import card_features
from useevents.converters.releases import Release
from useevents.converters.split_files import Divided
from useevents.events import EVENT_FORMAT_VERSION, KINDS, one_line

CARD_FILE = "README.md"
SCHEMA_FILE = "event.schema.json"
TABLE_FILE = "events.csv"
IDS_SHOWN = 10

_TEMPLATE = Path(__file__).parent / "data" / "dataset_card.md"


@dataclass(frozen=True)
class Datasheet:
    """What the card says that the events themselves do not show."""

    name: str = "USEEVENTS"
    licence: str | None = None
    citation: str | None = None
    setting: str | None = None
    """None is the paper's."""
    facts: Mapping[str, str] = field(default_factory=dict)
    """Plain text, for a table."""
    sections: Mapping[str, str] = field(default_factory=dict)
    """Markdown, by heading."""
    own: str = ""
    """The researcher's own Markdown."""


def dataset_card(divided: Divided, release: Release, sheet: Datasheet) -> str:
    entries = [entry for listed in divided.splits.values() for entry in listed]
    kinds = {name: Counter(entry.kind for entry in listed) for name, listed in divided.splits.items()}
    counts = (
        [name, *(f"{count[kind]:,}" for kind in KINDS), f"{count.total():,}"]
        for name, count in {**kinds, "all": sum(kinds.values(), Counter[str]())}.items()
    )
    facts = {
        **({"Setting": sheet.setting} if sheet.setting else {}),
        **sheet.facts,
        "Events that cleanup repaired": f"{sum(entry.repaired for entry in entries):,}",
        "Split seed": str(divided.seed),
        "Written by": f"useevents {version('useevents')}, event format {EVENT_FORMAT_VERSION}",
    }
    filled = [name for name in kinds if kinds[name]]  # datasets refuses a split that has no rows.
    licence = f"Licence: {as_text(sheet.licence)}." if sheet.licence else "No licence has been granted."
    return _TEMPLATE.read_text("utf-8").format(
        front_matter=_front_matter(filled, release, sheet),
        name=as_text(sheet.name),
        total=len(entries),
        objects=len({name for entry in entries for name in entry.cast.pair}),
        own=f"{sheet.own.strip()}\n\n".lstrip(),
        version=_version(release),
        counts=table(["Split", *KINDS, "Total"], counts),
        line_files=json.dumps({name: f"{name}.jsonl" for name in filled}),
        provenance=table(["Item", "Value"], ([as_text(name), as_text(facts[name])] for name in facts)),
        sections="".join(f"## {heading}\n\n{text}\n\n" for heading, text in sheet.sections.items()),
        licence=licence + (f" Cite it as:\n\n{verbatim(sheet.citation)}" if sheet.citation else ""),
    )


def _front_matter(splits: list[str], release: Release, sheet: Datasheet) -> str:
    config = {
        "config_name": "default",
        # datasets keys its cache on this block and not on the files, so it must change when they do.
        "description": f"Version {release.version}, content hash {release.content_hash}",
        "data_files": [{"split": name, "path": f"{name}.parquet"} for name in splits],
    }
    matter = {
        "pretty_name": sheet.name,
        **({"license": sheet.licence} if sheet.licence else {}),
        "task_categories": ["text-generation"],
        "configs": [config],
        "dataset_info": {"features": card_features()},
    }
    return yaml.safe_dump(matter, sort_keys=False, width=200)


def _version(release: Release) -> str:
    text = f"Version {release.version}, of {release.date}. Its content hash is `{release.content_hash}`."
    if release.version == 1:
        return text
    rows = (
        [name, f"{len(ids):,}", as_text(", ".join(ids[:IDS_SHOWN]) + "…" * (len(ids) > IDS_SHOWN))]
        for name, ids in (
            ("Added", release.added),
            ("Changed", release.changed),
            ("Removed", release.removed),
        )
    )
    changes = table([f"Since version {release.version - 1}", "Events", "Ids"], rows)
    return f"{text}\n\n{changes}\n\n`export.json` lists every id."


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def as_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&]|\b_|_\b", r"\\\g<0>", one_line(text))


def verbatim(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text.strip()}\n{fence}"
