"""The card's account of what workers were told."""

from useevents.collection.store.instructions import version_uses
from useevents.collection.study.folder import Study
from useevents.collection.study.wording import Instructions
from useevents.collection.workflow.instructions import instructions_in_version
from useevents.converters.dataset_card import as_text
from useevents.events import KINDS


def instructions_section(study: Study) -> str:
    """Each version under which work was submitted. After the first, only what differs from the one before."""
    uses = [use for use in version_uses(study) if use.narrations or use.groundings]
    if not uses:
        return _markdown(_lists(study, study.wording.instructions))
    parts: list[str] = []
    before: dict[str, list[str]] = {}
    for use in uses:
        lists = _lists(study, instructions_in_version(study, use.version))
        changed = {title: lines for title, lines in lists.items() if lines != before.get(title)}
        shown = f"Version {use.version}: {use.narrations:,} narrations and {use.groundings:,} groundings."
        if before:
            shown += " It changed these:" if changed else " It changed other wording, such as examples."
        parts += [shown, _markdown(changed)]
        before = lists
    return "\n\n".join(filter(None, parts))


def _lists(study: Study, instructions: Instructions) -> dict[str, list[str]]:
    lists = {"To narrators": list(instructions.narration.rules)}
    for one_object in study.settings.targets.one_object_choices:
        for kind in KINDS:
            variant = instructions.variant(kind, one_object)
            rules = (rule for rule in variant.rules if rule not in instructions.narration.rules)
            title = f"For a {kind} {'action on one object' if one_object else 'interaction'}"
            lists[title] = [variant.goal, *rules, variant.outcome]
    quiz = instructions.quiz("grounding", study.settings.targets)
    return lists | {"To grounders": [*quiz.instructions, *instructions.grounding.rules]}


def _markdown(lists: dict[str, list[str]]) -> str:
    return "\n\n".join(
        f"{title}:\n\n" + "\n".join(f"- {as_text(line)}" for line in lines) for title, lines in lists.items()
    )
