"""What a study can tell the readers of its dataset about how it was made."""

from datetime import UTC, datetime

from useevents.collection.pay.hourly import hourly_pay
from useevents.collection.reports.agreement import agreement_by_field
from useevents.collection.reports.consents import consent_section
from useevents.collection.reports.questions import extras_section, survey_section
from useevents.collection.store.origins import collection_period
from useevents.collection.study.dataset_settings import OWN_SECTIONS_FILE
from useevents.collection.study.folder import Study
from useevents.collection.transfer.card_instructions import instructions_section
from useevents.collection.transfer.outgoing import Outgoing
from useevents.collection.workflow.budget import money
from useevents.converters.dataset_card import Datasheet, table
from useevents.files import read_text

_STAGES = ("narration", "grounding")


def datasheet(study: Study, outgoing: Outgoing) -> Datasheet:
    own, settings = study.folder / OWN_SECTIONS_FILE, study.settings.dataset
    sections = {}
    if outgoing.narrators or outgoing.grounders:
        sections["Agreement"] = _agreement(study)
        sections["Instructions"] = instructions_section(study)
        sections["Consent"] = consent_section(study, outgoing.narrators | outgoing.grounders)
    if extras := extras_section(study, outgoing.extras):
        sections["Extra fields"] = extras
    if survey := survey_section(study, outgoing.narrators | outgoing.grounders):
        sections["Survey"] = survey
    return Datasheet(
        name=settings.name,
        licence=settings.licence,
        citation=settings.citation,
        setting=study.setting,
        facts=_facts(study, outgoing),
        sections=sections | {"Limits": _limits(study, outgoing)},
        own=read_text(own).replace("\r\n", "\n") if own.is_file() else "",
    )


def _facts(study: Study, outgoing: Outgoing) -> dict[str, str]:
    workers = "Scripted workers, not people" if study.meta("scripted") else "Workers"
    facts = {"Study": f"{study.settings.title} ({study.id})", "Objects": study.meta("objects_source")}
    if days := [datetime.fromtimestamp(at, UTC).date() for at in collection_period(study) if at]:
        facts["Collected"] = f"{days[0]} to {days[1]}"
        facts[workers] = (
            f"{len(outgoing.narrators | outgoing.grounders):,}, of whom {len(outgoing.narrators):,} narrated "
            f"and {len(outgoing.grounders):,} grounded"
        )
        facts |= _pay(study)
    if drafted := outgoing.drafters.total():
        facts["Groundings drafted by"] = "; ".join(f"{name} ({n:,})" for name, n in outgoing.drafters.items())
        facts["Drafts left untouched"] = (
            f"{outgoing.untouched:,} of {drafted:,} ({outgoing.untouched / drafted:.0%})"
        )
    return facts | {
        "Imported from elsewhere": f"{outgoing.imported:,}",
        "Edited by the researcher": f"{outgoing.edited:,}",
        "Held back for personal details": f"{len(outgoing.held_back):,}",
    }


def _pay(study: Study) -> dict[str, str]:
    pay = hourly_pay(study)
    if not pay.overall.cents:
        return {"Pay": "None is recorded"}
    stages = {name: pay.stages[name] for name in _STAGES if name in pay.stages and pay.stages[name].items}
    facts = {
        f"Mean pay for a {name}": money(study, round(earned.cents / earned.items))
        for name, earned in stages.items()
    }
    if (median := pay.median_cents_per_hour) is not None:
        facts["Hourly pay"] = (
            f"{money(study, median)} for the median worker, over measured time and with bonuses"
        )
    return facts


def _agreement(study: Study) -> str:
    rows = [[one.field, f"{one.share:.0%}", f"{one.pairs:,}"] for one in agreement_by_field(study)]
    if not rows:
        return "Not measured: no event was grounded twice."
    return (
        "How often two workers gave exactly the same answer. Both corrected the same draft, so this is "
        f"higher than between independent groundings.\n\n{table(['Field', 'Agreement', 'Pairs'], rows)}"
    )


def _limits(study: Study, outgoing: Outgoing) -> str:
    limits = [
        "Every event executes, but that does not show that its grounding matches its narration.",
        "Attributes are free text, so one property may have several names.",
        "E-mail addresses, phone numbers, links and platform ids were searched for, but not names.",
    ]
    if outgoing.drafters:
        limits.append(
            "Groundings began as drafts. A field marked `draft` is a model's text that a worker left alone, "
            "and one marked `worker` may still be mostly the draft."
        )
    if outgoing.imported:
        limits.append("The study knows nothing of the imported fields' authors, consent or pay.")
    if study.meta("scripted"):
        limits.append(
            "Scripts stood in for the workers. This is a demonstration, and not data to learn from."
        )
    return "\n".join(f"- {limit}" for limit in limits)
