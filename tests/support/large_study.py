"""Fills a study quickly with a paid study's worth of history, for trials at scale.

    python -m tests.support.large_study FOLDER 10000

Events are the model-written starter events, varied in their objects' names and a closing sentence, and the
workers are scripted. Rows are written directly, as serving would have left them, except that Mephisto's own
records are missing: the first `serve` rebuilds those in the background.
"""

import json
import random
import sys
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tests.support.studies import make_study
from useevents.collection.reports.field_changes import changes_record
from useevents.collection.reports.review_sheet import compare
from useevents.collection.store.ledger import reward_key
from useevents.collection.study.settings import Targets
from useevents.collection.workflow.near_duplicates import find_and_index
from useevents.collection.workflow.workers import ensure_worker
from useevents.converters.cleanup import clean_file
from useevents.events import KINDS, ROLES, Narration, assemble_event, split_event
from useevents.grounding.drafter import Draft
from useevents.training.tasks.sources import STARTER_EVENTS

REWARDS = {"narration": 60, "grounding": 90}
USUAL_SECONDS = {"narration": 170, "grounding": 250}
EVENTS_PER_WORKER = 40
GROUNDED_TWICE_SHARE = 0.05
DAYS = 12
QUALITIES = [
    "small", "heavy", "cracked", "fine", "plain", "dusty", "carved", "painted", "bent", "pale", "dark",
    "broad", "narrow", "stolen", "borrowed", "gilded", "crude", "faded", "spare", "royal", "foreign",
]  # fmt: skip
ENDINGS = [
    ["Nearby, a", "Outside, a", "Far off, a", "Behind you, a", "Meanwhile, a", "Before long, a"],
    QUALITIES,
    ["crow", "miller", "hound", "bell", "cart", "child", "gate", "monk", "goat", "drummer", "mule"],
    ["stirs", "falls silent", "goes by", "makes a din", "waits", "comes and goes", "turns about"],
]
FLAGS = {
    "too_fast": "Done in {seconds:.0f} s.",
    "pasted": "64 characters were pasted from outside the page.",
    "near_duplicate": "91% like submission {number}.",
}
# How far the unfinished items have got, in turn.
UNFINISHED = ("grounding_review", "narration_review", "grounding_review", "grounding")


class Template(NamedTuple):
    """Records as JSON, with <1> and <2> before the objects' names and <3> after the narration."""

    kind: str
    narration: str
    grounding: str
    event: str
    drafts: list[tuple[str, str]]


def make_large_study(folder, events, unfinished=0, seed=0, **tables):
    """A study with `events` usable events and `unfinished` items on their way. It has room for more."""
    targets = Targets.in_default_mix(2 * (events + unfinished)).model_dump(include=set(KINDS))
    paid = {stage: {"reward_cents": cents} for stage, cents in REWARDS.items()}
    budget = {"cap_cents": 400 * (events + unfinished)}
    study = make_study(folder, **targets, **{**paid, "budget": budget, **tables})
    fill_study(study, events, unfinished, seed)
    return study


def fill_study(study, events, unfinished=0, seed=0):
    with study.transaction():
        study.set_meta("scripted", 1)
        filler = _Filler(study, random.Random(seed), max(4, (events + unfinished) // EVENTS_PER_WORKER))
        states = ["usable"] * events + ["dropped"] * (events // 20)
        filler.rng.shuffle(states)
        states += [UNFINISHED[index % len(UNFINISHED)] for index in range(unfinished)]
        now = time.time()
        for index, state in enumerate(states):
            # A slow pilot, then a faster run. The last hour is left for each item's later steps.
            filler.add_item(state, now - 3600 - DAYS * 86400 * (1 - ((index + 1) / len(states)) ** 0.6))


def index_narrations(study):
    """Fill the near-duplicate index too, which takes longer than the rest."""
    with study.transaction():
        for submission_id, record in study.rows(
            "SELECT id, record FROM submissions WHERE stage = 'narration' "
            "AND id NOT IN (SELECT submission_id FROM wordings)"
        ):
            find_and_index(study, submission_id, Narration.model_validate_json(record))


class _Filler:
    def __init__(self, study, rng, workers):
        self.study, self.rng = study, rng
        self.workers = [ensure_worker(study, f"scripted-{number:03}") for number in range(1, workers + 1)]
        self.careless = self.workers[3::8]
        self.pace = {worker.id: rng.lognormvariate(0, 0.3) for worker in self.workers}
        study.execute("UPDATE workers SET consented_at = 1, standing = iif(id % 4 = 1, 'allowed', standing)")
        self.item_id = study.value("SELECT coalesce(max(id), 0) FROM items")

    def add_item(self, state, at):
        study, rng = self.study, self.rng
        self.item_id += 1
        event_id, template = f"{study.id}-{self.item_id:06}", _templates()[self.item_id % len(_templates())]
        fills = [" ".join([*rng.sample(QUALITIES, rng.randint(0, most)), ""]) for most in (1, 2)]
        fills.append(f" {' '.join(map(rng.choice, ENDINGS))}.")
        if state not in ("usable", "dropped"):
            fills = ["", "", ""]

        def filled(text):
            return text.replace("<1>", fills[0]).replace("<2>", fills[1]).replace("<3>", fills[2])

        twice = state == "usable" and rng.random() < GROUNDED_TWICE_SHARE
        study.insert(
            "items",
            id=self.item_id,
            event_id=event_id,
            kind=template.kind,
            state=state,
            wants_grounding=state == "grounding",
            groundings_wanted=1 + twice,
        )
        narrator, grounder, second_grounder = rng.sample(self.workers, 3)
        verdict = "pending" if state == "narration_review" else "approved"
        if state == "dropped":
            narrator, verdict = rng.choice(self.careless), rng.choice(["set_aside"] * 4 + ["rejected"])
        narration = filled(template.narration)
        offer = json.dumps(
            {"kind": template.kind, "objects": [{"id": 1, **json.loads(narration)["primary"]}]}
        )
        self._submit("narration", template.kind, narrator, offer, narration, verdict, at)
        if verdict != "approved":
            return
        drafted, changes = rng.choice(template.drafts)
        drafted = filled(drafted)
        study.insert(
            "drafts",
            item_id=self.item_id,
            at=at + 900,
            drafter="scripted",
            record=_draft_shell().replace("null", drafted, 1),
        )
        if state == "grounding":
            return
        offer = f'{{"narration": {narration}, "draft": {drafted}}}'
        verdict = "approved" if state == "usable" else "pending"
        grounding_id = self._submit(
            "grounding", template.kind, grounder, offer, filled(template.grounding), verdict, at + 2400
        )
        study.insert("field_changes", submission_id=grounding_id, fields=changes)
        if state == "usable":
            event = filled(template.event).replace("<id>", event_id)
            event = event.replace("<narrator>", narrator.pseudonym).replace("<grounder>", grounder.pseudonym)
            study.insert("events", item_id=self.item_id, grounding_id=grounding_id, record=event)
        if twice:
            second = self._submit(
                "grounding", template.kind, second_grounder, offer, drafted, verdict, at + 2700
            )
            study.insert("field_changes", submission_id=second, fields=changes.replace("true", "false"))

    def _submit(self, stage, kind, worker, payload, record, verdict, at):
        study, rng = self.study, self.rng
        seconds = USUAL_SECONDS[stage] * self.pace[worker.id] * rng.lognormvariate(0, 0.3)
        flag = None
        if rng.random() < {"approved": 0.01, "pending": 0.1}.get(verdict, 0.7):
            flag = rng.choice([name for name in FLAGS if stage == "narration" or name != "near_duplicate"])
            seconds = rng.uniform(5, 14) if flag == "too_fast" else seconds
        cents = study.settings.stages[stage].reward_cents
        shared = {"stage": stage, "kind": kind, "worker_id": worker.id}
        claim_id = study.insert(
            "claims",
            **shared,
            key=f"{self.item_id}-{worker.id}-{stage}",
            item_id=self.item_id if stage == "grounding" else None,
            provider="invite",
            payload=payload,
            reward_cents=cents,
            started_at=at - seconds,
            expires_at=at - seconds + 1800,
            state="submitted",
        )
        submission_id = study.insert(
            "submissions",
            **shared,
            claim_id=claim_id,
            item_id=self.item_id,
            submitted_at=at,
            seconds=seconds,
            verdict=verdict,
            record=record,
        )
        if cents:
            state = {"pending": "reserved", "rejected": "void"}.get(verdict, "owed")
            key = reward_key(claim_id)
            study.insert(
                "ledger", key=key, kind="reward", worker_id=worker.id, cents=cents, state=state, at=at
            )
        if flag:
            detail = FLAGS[flag].format(seconds=seconds, number=1)
            study.insert("flags", submission_id=submission_id, name=flag, detail=detail)
        if verdict != "pending":
            reason = "" if verdict == "approved" else "It does not use both objects."
            decision_id = study.insert("decisions", verdict=verdict, reason=reason, automatic=0, at=at + 600)
            study.insert("reviews", submission_id=submission_id, decision_id=decision_id)
        return submission_id


@cache
def _draft_shell():
    """A draft's JSON, with null in place of its grounding."""
    draft = Draft.model_construct(
        grounding=None, fallback=False, model="scripted", attempts=1, prompt_tokens=900, completion_tokens=220
    )
    return json.dumps(dict(draft))


@cache
def _templates():
    rng = random.Random(0)
    return [_template(event, rng) for event in clean_file(STARTER_EVENTS)[0]]


def _template(event, rng):
    marks = dict(zip(ROLES, ("<1>", "<2>"), strict=True))

    def marked(thing, key):
        return thing.model_copy(update={"name": marks.get(key, "") + thing.name})

    changes = {role: marked(getattr(event, role), role) for role in ROLES}
    changes["final"] = event.final and tuple(marked(final, final.key) for final in event.final)
    narration, grounding = split_event(
        event.model_copy(update={**changes, "narration": event.narration + "<3>"})
    )
    drafts = [_mistaken(narration, grounding, rng) for _ in range(4)]
    credit = {"narrator": "<narrator>", "grounder": "<grounder>"}
    return Template(
        event.kind,
        narration.model_dump_json(),
        grounding.model_dump_json(),
        assemble_event("<id>", narration, grounding).model_copy(update=credit).model_dump_json(),
        [(draft.model_dump_json(), changes_record(compare(narration, draft, grounding))) for draft in drafts],
    )


def _mistaken(narration, grounding, rng):
    """The grounding as a middling model might have drafted it."""

    def slips(**chances):
        return {name: wrong for name, (chance, wrong) in chances.items() if rng.random() < chance}

    def mistaken_object(final):
        before = getattr(narration, final.key, final)
        in_room = final.location.model_copy(update={"place": "room", "of": None})
        return final.model_copy(
            update=slips(
                name=(0.3, before.name),
                description=(0.4, before.description),
                location=(0.15, in_room),
                gained=(0.35, ()),
                lost=(0.3, ()),
            )
        )

    changes = slips(
        held=(0.3, "primary"),
        alternate=(0.1, f"You {narration.phrase}."),
        external=(0.2, f"{{actor}} tries to {narration.phrase}."),
        secondary_required=(0.3, ("solid",)),
    )
    return grounding.model_copy(
        update=changes | {"final": grounding.final and tuple(map(mistaken_object, grounding.final))}
    )


if __name__ == "__main__":
    make_large_study(Path(sys.argv[1]), int(sys.argv[2]), unfinished=int(sys.argv[2]) // 20)
