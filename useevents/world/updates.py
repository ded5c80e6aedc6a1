"""Reading a graph update that a model wrote, and judging whether it executes."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from useevents.world.triples import Triple
from useevents.world.vocabulary import (
    ADD,
    DEL,
    EDGES,
    FLAG_EDGES,
    HOLDING_EDGES,
    LEVEL_EDGES,
    NO_MUTATION,
    PROSE_EDGES,
)

_EDGE = re.compile(f"({'|'.join(EDGES)})")
_OPERATION = re.compile(f"({ADD}|{DEL})")
_NUMBER = re.compile(r"-?[0-9]{1,12}(\.[0-9]+)?(e[-+][0-9]{1,2})?")
_SINGLE_VALUED = {"IS_TYPE", "IS_DEAD", *PROSE_EDGES, *LEVEL_EDGES, *FLAG_EDGES.values()}
_STATE_EDGES = {*_SINGLE_VALUED, "IS_INSIDE", "HAS_ATTRIBUTE", *HOLDING_EDGES}


class Update(NamedTuple):
    added: tuple[Triple, ...]
    deleted: tuple[Triple, ...]


class Verdict(NamedTuple):
    parses: bool
    executes: bool
    graph: list[Triple]
    """The graph afterwards; the one passed in if the update does not execute."""
    reason: str = ""


def parse_triple(text: str) -> Triple | None:
    """Names and prose never hold an edge in capitals, so a triple can be read only one way."""
    parts = [" ".join(part.split()) for part in _EDGE.split(text)]
    return Triple(*parts) if len(parts) == 3 and all(parts) and NO_MUTATION not in text else None


def parse_update(text: str) -> Update | None:
    """None if the text is not an update. Line breaks are optional, since some tokenizers drop them."""
    if text.strip() == NO_MUTATION:
        return Update((), ())
    opening, *parts = _OPERATION.split(text)
    if opening.strip() or not parts:
        return None
    triples: dict[str, dict[Triple, None]] = {ADD: {}, DEL: {}}
    for operation, rest in zip(parts[::2], parts[1::2], strict=True):
        if "\n" in rest.strip() or (triple := parse_triple(rest)) is None:
            return None
        triples[operation][triple] = None
    return Update(tuple(triples[ADD]), tuple(triples[DEL]))


def apply_update(graph: Iterable[Triple], text: str) -> Verdict:
    """Apply an update to a graph.

    It executes if it deletes only what is there, adds only what is not, and leaves a sound graph: everything
    has one type, one place and one value for each property, and nothing is inside itself.
    """
    before = list(graph)
    update = parse_update(text)
    if update is None:
        return Verdict(
            False, False, before, f"Each line must be {ADD} or {DEL} and a triple, or {NO_MUTATION} alone."
        )
    present, deleted = set(before), set(update.deleted)
    problems = [
        f"It deletes '{triple}', which is not in the graph."
        for triple in update.deleted
        if triple not in present
    ]
    problems += [
        f"It adds '{triple}', which is already there." for triple in update.added if triple in present
    ]
    problems += filter(None, map(_value_problem, update.added))
    after = [*(triple for triple in before if triple not in deleted), *update.added]
    if not problems and (update.added or update.deleted):
        # A graph that was cut down is unsound to begin with, and that is not the update's fault.
        known = set(_flaws(before))
        problems = [flaw for flaw in _flaws(after) if flaw not in known]
    return Verdict(True, False, before, problems[0]) if problems else Verdict(True, True, after)


def placement(triple: Triple) -> tuple[str, str] | None:
    """The thing placed and its holder, if the triple is a location."""
    if triple.edge == "IS_INSIDE":
        return triple.subject, triple.value
    return (triple.value, triple.subject) if triple.edge in HOLDING_EDGES else None


def _value_problem(triple: Triple) -> str | None:
    _, edge, value = triple
    if edge not in _STATE_EDGES:
        return f"{edge} is not part of the world's state."
    if (
        (edge == "IS_TYPE" and value not in ("room", "character", "object"))
        or (edge in LEVEL_EDGES and not _NUMBER.fullmatch(value))
        or ((edge == "IS_DEAD" or edge in FLAG_EDGES.values()) and value not in ("true", "false"))
    ):
        return f"'{value}' is not a value of {edge}."
    return None


def _flaws(graph: list[Triple]) -> list[str]:
    kinds = {subject: value for subject, edge, value in graph if edge == "IS_TYPE"}
    holders: dict[str, str] = {}
    valued: set[tuple[str, str]] = set()
    flaws = []
    for triple in graph:
        name, holder = placement(triple) or (triple.subject, "")
        if name not in kinds:
            flaws.append(f"It leaves '{triple}', but '{name}' has no type.")
        if holder:
            if name in holders:
                flaws.append(f"It leaves '{name}' in two places.")
            holders[name] = holder
            if not _can_hold(kinds.get(holder), kinds.get(name), triple.edge):
                flaws.append(f"It leaves '{triple}', but '{holder}' cannot hold '{name}' like that.")
        elif triple.edge in _SINGLE_VALUED:
            if (name, triple.edge) in valued:
                flaws.append(f"It leaves '{name}' with two values of {triple.edge}.")
            valued.add((name, triple.edge))
    flaws += (
        f"It leaves '{name}' nowhere."
        for name, kind in kinds.items()
        if kind != "room" and name not in holders
    )
    return flaws + [f"It leaves '{name}' inside itself." for name in _in_cycles(holders)]


def _can_hold(holder: str | None, held: str | None, edge: str) -> bool:
    if edge in HOLDING_EDGES:
        return holder == "character" and held == "object"
    if held == "character":
        # A character may walk to a room that this graph does not describe.
        return holder in ("room", None)
    return held == "object" and holder in ("room", "object")


def _in_cycles(holders: dict[str, str]) -> list[str]:
    """One name from each cycle."""
    reached_from: dict[str, str] = {}
    found = []
    for start in holders:
        name = start
        while name in holders and name not in reached_from:
            reached_from[name] = start
            name = holders[name]
        if reached_from.get(name) == start:
            found.append(name)
    return found
