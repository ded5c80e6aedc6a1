"""The judgements that count, as they are exported."""

from collections.abc import Container
from pathlib import Path
from typing import Literal

from useevents.collection.stages.evaluation.models import stored_setting, stored_view
from useevents.collection.store.lineup import judged_models
from useevents.collection.store.turns import judged_turns
from useevents.collection.study.folder import Study
from useevents.collection.workflow.erasure import ERASED
from useevents.converters.personal_details import Detail, personal_details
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
    turns, models = judged_turns(study), judged_models(study)
    numbers, scripted = {turn.setting for turn in turns}, bool(study.meta("scripted"))
    settings = {number: (stored_setting(study, number), stored_view(study, number)) for number in numbers}
    judgements = []
    for turn in turns:
        given, (setting, view) = Judgement.model_validate_json(turn.record), settings[turn.setting]
        judgements.append(
            ExportedJudgement(
                model=turn.model,
                recipe=models[turn.model].recipe,
                graph=turn.graph,
                slot=turn.slot,
                **action_kind(setting, given.action)._asdict(),
                worker=turn.pseudonym,
                scripted=scripted,
                setting=view.text,
                action=given.action,
                narration=given.narration,
                mark=given.mark,
                inconsistent_action=given.mark in ("action", "both"),
                inconsistent_setting=given.mark in ("setting", "both"),
                all_good=given.mark == "good",
                seconds=round(turn.seconds, 1),
                awaits_review=turn.verdict == "pending",
            )
        )
    return judgements


def export_judgements(
    judgements: list[ExportedJudgement], path: Path, false_alarms: Container[str] = ()
) -> list[Detail]:
    """Returns the personal details that it left out. Their marks stay, so the file agrees with the report."""
    left_out = []
    with atomic_file(path) as file:
        for judgement in judgements:
            if details := [one for one in personal_details(judgement.action) if one.text not in false_alarms]:
                left_out += details
                # The model may have repeated any part of what was typed.
                judgement = judgement.model_copy(update={"action": ERASED, "narration": ERASED})
            file.write(judgement.model_dump_json() + "\n")
    return list(dict.fromkeys(left_out))
