"""Studies that evaluate two real, tiny checkpoints."""

from functools import cache
from pathlib import Path

from tests.support.studies import hand_in, make_study, take
from tests.support.tiny_bart import tiny_tasks, trained_bart
from useevents.collection.stages.evaluation.models import adopt, read_lineup
from useevents.collection.stages.registry import stages_of
from useevents.collection.study.evaluation_settings import EvaluationSettings

A, I = "trained-A-4", "trained-I-150"  # noqa: E741


def evaluation_table(tmp_path_factory, **changes):
    models = [trained_bart(tmp_path_factory, "A", 4), trained_bart(tmp_path_factory)]
    tasks = tiny_tasks(tmp_path_factory).path
    return {"models": list(map(str, models)), "tasks": str(tasks), "fastest_seconds": 0} | changes


def evaluation_study(folder, table, **tables):
    """As it stands once its server has started."""
    study = make_study(folder, normal=0, evaluation=table, **tables)
    adopt(study, _lineup(study.settings.evaluation.model_dump_json()))
    return study


@cache
def _lineup(table):
    return read_lineup(Path(), EvaluationSettings.model_validate_json(table))


def narrated(study, name, action="wave"):
    """A claim whose narration is made up, for tests that are not about models."""
    return narrate(study, take(study, name, "evaluation"), action)


def narrate(study, claim, action="wave"):
    sql = "UPDATE evaluation_turns SET action = ?, narration = 'Time passes.' WHERE claim_id = ?"
    study.execute(sql, action, claim.id)
    return claim


def mark(study, claim, given="good"):
    return hand_in(study, claim, stages_of(study)["evaluation"].form(claim).check({"mark": given}).record)


def judge(study, name, given="good", action="wave"):
    return mark(study, narrated(study, name, action), given)
