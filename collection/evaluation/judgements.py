"""The judgements that count, as they are exported."""

from pathlib import Path
from typing import Literal

from useevents.collection.evaluation.models import stored_setting, stored_view
from useevents.collection.study import Study
from useevents.events import Record
from useevents.files import atomic_file
from useevents.frontends.evaluation_form import Judgement, Mark
from useevents.training.play.action_kinds import action_kind


class ExportedJudgement(Record):
    format_version: Literal[1] = 1
    model: str
    recipe: str
    graph: bool
    worker: str
    """A pseudonym."""
    scripted: bool
    slot: int
    setting: str
    action: str
    narration: str
    mark: Mark
    inconsistent_action: bool
    inconsistent_setting: bool
    all_good: bool
    objects: int
    known_verb: bool
    engine_accepts: bool
    seconds: float
    awaits_review: bool

    @property
    def condition(self) -> str:
        return condition_name(self.model, self.graph)


def condition_name(model: str, graph: bool) -> str:
    return f"{model} with graph" if graph else model


def counted_judgements(study: Study) -> list[ExportedJudgement]:
    rows = study.rows("SELECT * FROM judgements JOIN evaluation_models ON name = model ORDER BY id")
    numbers, scripted = {row["setting"] for row in rows}, bool(study.meta("scripted"))
    settings = {number: (stored_setting(study, number), stored_view(study, number)) for number in numbers}
    judgements = []
    for row in rows:
        given, (setting, view) = Judgement.model_validate_json(row["record"]), settings[row["setting"]]
        judgements.append(
            ExportedJudgement(
                **{name: row[name] for name in ("model", "recipe", "graph", "slot")},
                **action_kind(setting, given.action)._asdict(),
                worker=row["pseudonym"],
                scripted=scripted,
                setting=view.text,
                action=given.action,
                narration=given.narration,
                mark=given.mark,
                inconsistent_action=given.mark in ("action", "both"),
                inconsistent_setting=given.mark in ("setting", "both"),
                all_good=given.mark == "good",
                seconds=round(row["seconds"], 1),
                awaits_review=row["verdict"] == "pending",
            )
        )
    return judgements


def export_judgements(judgements: list[ExportedJudgement], path: Path) -> None:
    with atomic_file(path) as file:
        file.writelines(judgement.model_dump_json() + "\n" for judgement in judgements)
