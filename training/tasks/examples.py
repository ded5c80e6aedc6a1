"""An example as it is stored, before dropout and the token budget, and as a model gets it."""

from typing import Literal, NamedTuple

from useevents.world.state import NodeKind
from useevents.world.triples import Triple

Placement = Literal["", "room", "contained", "worn", "wielded", "carried"]
PassageKind = Literal["speech", "mutation", "observation", "prose", "listing", "detail"]
HISTORY_KINDS: frozenset[PassageKind] = frozenset({"speech", "mutation", "observation"})


class Element(NamedTuple):
    """The room, a character or an object, with the triples that place and describe it."""

    name: str
    kind: NodeKind
    placement: Placement
    parent: str
    triples: tuple[Triple, ...]


class Passage(NamedTuple):
    """One line of history or GameText."""

    kind: PassageKind
    triple: str
    """Its form when the input has the graph; empty for a detail, which the graph states itself."""
    plain: str
    """Its form when the input has no triples; empty if it has none."""

    def form(self, graph: bool) -> str:
        return self.triple if graph else self.plain


class Scene(NamedTuple):
    """All that could be shown to a model at one moment."""

    player: str
    elements: tuple[Element, ...]
    """The room first, and every element after its parent."""
    passages: tuple[Passage, ...]
    """Oldest first."""

    @property
    def graph(self) -> tuple[Triple, ...]:
        return tuple(triple for element in self.elements for triple in element.triples)


class Question(NamedTuple):
    """An example before dropout. Training draws one of its prompts and one of its labels each epoch."""

    room: str
    accepted: bool | None
    scene: Scene
    named: tuple[str, ...]
    """The elements that the prompt names, whatever the action's outcome."""
    prompts: tuple[str, ...]
    labels: tuple[str, ...]


class Example(NamedTuple):
    task: str
    input: str
    label: str
    room: str
    """The same for all examples from one room, which are not independent of each other."""
    accepted: bool | None
    """Whether the action went ahead; None in environment tasks."""
    has_graph: bool
    graph: tuple[Triple, ...]
    """The whole graph that the label applies to, whatever the input shows of it."""
