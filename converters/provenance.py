"""Who wrote each field of an event."""

from collections.abc import Iterator

from useevents.events import (
    ROLES,
    Event,
    FinalObject,
    FinalSources,
    Grounding,
    InitialSources,
    Provenance,
    Source,
    unchanged_objects,
)


def provenance_of(
    event: Event,
    unedited: Event,
    *,
    worker: Source,
    is_narrated_here: bool,
    grounding: Grounding | None,
    draft: Grounding | None,
    drafter: str | None,
    setting: str | None,
) -> Provenance:
    """`grounding` is as its worker submitted it, and None for an event that was imported whole."""
    narrator: Source = worker if is_narrated_here else "imported"

    def grounder(field: str) -> Source:
        if grounding is None:
            return "imported"
        return "draft" if draft and getattr(grounding, field) == getattr(draft, field) else worker

    def source(now: object, before: object, field: str, author: Source) -> Source:
        return author if before and getattr(now, field) == getattr(before, field) else "researcher"

    submitted, drafted = (_finals(one, unedited) for one in (grounding, draft))

    def final(now: FinalObject) -> FinalSources:
        before = next((one for one in unedited.final or () if one.key == now.key), None)
        typed, model = submitted.get(now.key), drafted.get(now.key)
        sources = {}
        for field in FinalSources.model_fields:
            is_left = typed and model and getattr(typed, field) == getattr(model, field)
            author: Source = "imported" if grounding is None else "draft" if is_left else worker
            sources[field] = source(now, before, field, author)
        return FinalSources(**sources)

    def initial(role: str) -> InitialSources:
        now, before = getattr(event, role), getattr(unedited, role)
        author: Source = "pool" if role == "primary" and is_narrated_here else narrator
        return InitialSources(
            name=source(now, before, "name", author),
            description=source(now, before, "description", author),
            attributes=source(now, before, "attributes", grounder(f"{role}_required")),
        )

    is_rewritten = grounding and grounding.uses_context and grounding.alternate
    authors = {
        **dict.fromkeys(("kind", "phrase"), narrator),
        "narration": grounder("alternate") if is_rewritten else narrator,
        **{field: grounder(field) for field in ("alternate", "external", "held")},
    }
    outcome: Source = (
        "imported" if grounding is None else "draft" if submitted.keys() == drafted.keys() else worker
    )
    return Provenance(
        setting=setting,
        drafter=drafter,
        **{field: source(event, unedited, field, author) for field, author in authors.items()},
        primary=initial("primary"),
        secondary=initial("secondary") if event.secondary else None,
        outcome=outcome if _keys(event) == _keys(unedited) else "researcher",
        final=tuple(map(final, event.final or ())),
    )


def sources_by_column(provenance: Provenance) -> Iterator[tuple[str, Source]]:
    """Under the names of the flat table's columns."""
    for field, value in provenance:
        if field in ROLES:
            yield from ((f"{field}_{part}", source) for part, source in value or ())
        elif field == "final":
            yield from (
                (f"final_{n}_{part}", source) for n, one in enumerate(value, 1) for part, source in one
            )
        elif field not in ("setting", "drafter"):
            yield "final" if field == "outcome" else field, value


def _keys(event: Event) -> set[str] | None:
    return None if event.final is None else {final.key for final in event.final}


def _finals(grounding: Grounding | None, event: Event) -> dict[str, FinalObject]:
    if grounding is None:
        return {}
    return {
        final.key: final
        for final in (unchanged_objects(event) if grounding.final is None else grounding.final)
    }
