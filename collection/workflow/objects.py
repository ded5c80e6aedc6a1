"""Changing which objects narrators are offered. Work under way, and work done, keep theirs."""

import difflib
from collections.abc import Sequence

from useevents.collection.store.objects import add_objects, all_objects, set_retired
from useevents.collection.study.folder import Study
from useevents.errors import UserError
from useevents.events import Thing, one_line


def add_to_pool(study: Study, things: Sequence[Thing], source: str) -> tuple[int, int]:
    """How many were new, and how many came out of retirement. Adding a file again changes nothing.

    A name with no description stands for those of that name that the study has.
    """
    wanted = {(thing.name.casefold(), thing.description): thing for thing in things}
    with study.transaction():
        known = [((one.name.casefold(), one.description), one) for one in all_objects(study)]
        back = [one.id for key, one in known if one.retired and (key in wanted or (key[0], "") in wanted)]
        present = {(name, text) for (name, description), _ in known for text in (description, "")}
        new = [thing for key, thing in wanted.items() if key not in present]
        set_retired(study, back, False)
        add_objects(study, study.random("objects", len(known)).sample(new, len(new)))
        if new and source not in (sources := study.meta("objects_source").split("; ")):
            study.set_meta("objects_source", "; ".join([*sources, source]))
    return len(new), len(back)


def retire(study: Study, names: Sequence[str]) -> int:
    """Every object with one of these names, or none if a name is unknown. Returns how many."""
    wanted = {one_line(name).casefold(): name for name in names}
    with study.transaction():
        pool = all_objects(study)
        known = {one.name.casefold(): one.name for one in pool}
        for key, name in wanted.items():
            if key not in known:
                close = difflib.get_close_matches(key, known, n=1)
                advice = (
                    f"Did you mean '{known[close[0]]}'?" if close else "'useevents objects list' names them."
                )
                raise UserError(f"The study has no object called '{name}', so none was retired. {advice}")
        offered = [one for one in pool if not one.retired]
        going = [one.id for one in offered if one.name.casefold() in wanted]
        if len(going) == len(offered):
            raise UserError("That would leave narrators no object to pick. Add others first.")
        set_retired(study, going, True)
    return len(going)
