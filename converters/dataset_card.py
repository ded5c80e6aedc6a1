"""The README.md of an exported dataset, whose front matter also tells `datasets` where the splits are."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from importlib.metadata import version

from useevents.events import EVENT_FORMAT_VERSION, KINDS, one_line

SCHEMA_FILE = "event.schema.json"

_CARD = """\
---
pretty_name: USEEVENTS
task_categories:
- text-generation
configs:
- config_name: default
  data_files:
{data_files}
---

# USEEVENTS

{total:,} "use x with y" interactions among {objects:,} objects, each narrated and grounded as a change to a
world graph. The method is that of Gurung, Komeili, Szlam, Weston and Urbanek, *Infusing Commonsense World
Models with Graph Knowledge*; this is not their data.

## Splits

{counts}

Neither object of an event in `unseen` appears in `train`. An event in `partly_unseen` has one such held-out
object, so do not train on it. Names are compared without letter case, articles or plural endings.

## Provenance

{provenance}

## Fields

| Field | Holds |
|---|---|
| `id`, `kind` | `kind` is `normal`, `boring` (nothing changes) or `failed` (it cannot be done) |
| `phrase` | What a player would type |
| `narration`, `alternate` | What the actor reads, and another wording of it or null |
| `external` | What an observer reads; `{{actor}}` stands for the actor's name |
| `held` | What the actor must hold: `primary`, `secondary`, `either` or `both` |
| `primary`, `secondary` | The objects beforehand, with the attributes that they must have |
| `final` | The objects afterwards, with their locations and attribute changes; null if nothing changes |
| `repairs` | The data-entry mistakes that cleanup mended |
| `narrator`, `grounder` | Pseudonyms that hold within this study only, or null |

`{schema_file}` is the JSON Schema of an event.

## Loading

Each split is here as JSON lines and as Parquet. In this folder:

```python
import datasets, pandas

splits = datasets.load_dataset(".")  # Leaves out empty splits.
train = pandas.read_parquet("train.parquet")
```
"""


def dataset_card(
    *,
    kinds: Mapping[str, Counter[str]],
    objects: int,
    repaired: int,
    seed: int,
    provenance: Mapping[str, str],
) -> str:
    """The card's text. `kinds` counts each split's events by kind."""
    overall = sum(kinds.values(), Counter[str]())
    facts = {
        **provenance,
        "Events that cleanup repaired": f"{repaired:,}",
        "Split seed": str(seed),
        "Written by": f"useevents {version('useevents')}, event format {EVENT_FORMAT_VERSION}",
    }
    counts = (
        [name, *(f"{count[kind]:,}" for kind in KINDS), f"{count.total():,}"]
        for name, count in {**kinds, "all": overall}.items()
    )
    return _CARD.format(
        # datasets refuses a split that has no rows.
        data_files="\n".join(f"  - split: {name}\n    path: {name}.parquet" for name in kinds if kinds[name]),
        total=overall.total(),
        objects=objects,
        counts=_table(["Split", *KINDS, "Total"], counts),
        provenance=_table(["Item", "Value"], ([_as_text(name), _as_text(facts[name])] for name in facts)),
        schema_file=SCHEMA_FILE,
    )


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _as_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&]|\b_|_\b", r"\\\g<0>", one_line(text))
