"""One action in progress: what is in the actor's reach, the world it changes and what is said about it."""

from random import Random

from useevents.world.nodes import set_health
from useevents.world.parsing import matches
from useevents.world.state import Node, World
from useevents.world.wording import DONE, Refusal, Subject, sentence


class Turn:
    def __init__(self, before: World, actor: Node, rng: Random | None, *, forgiving: bool) -> None:
        self.before = before
        self.world = before
        self.actor = actor
        self.room = before[actor.container]
        self.forgiving = forgiving
        self.narration: list[str] = []
        self.external: list[str] = []
        self.targets: tuple[str, ...] = ()
        self.is_random = False
        self._rng = rng

    def edit(self) -> World:
        """The world to change. It is copied on first use, since many actions change nothing."""
        if self.world is self.before:
            self.world = self.before.copy()
        return self.world

    def roll(self, low: float, high: float) -> int:
        self.is_random = True
        self._rng = self._rng or Random(0)
        return self._rng.randint(int(low), int(max(low, high)))

    def inside(self, holder: Node, words: str) -> list[Node]:
        return matches(words, self.before.children(holder.id), None, forgiving=self.forgiving)

    def held(self, words: str) -> list[Node]:
        if found := self.inside(self.actor, words):
            return found
        raise Refusal("not_held", text=words)

    def on_floor(self, words: str) -> list[Node]:
        return [node for node in self.inside(self.room, words) if node is not self.actor]

    def rooms(self, words: str) -> list[Node]:
        """This room and those that its exits lead to."""
        return self._with_rooms([], words)

    def nearby(self, words: str) -> list[Node]:
        """What the actor holds, what is on the floor, this room and the next ones."""
        on_floor = [node for node in self.before.children(self.room.id) if node is not self.actor]
        return self._with_rooms(self.before.children(self.actor.id) + on_floor, words)

    def move(self, node: Node, destination: Node) -> None:
        self.require_space(node, destination)
        self.edit().move(node.id, destination.id)

    def require_space(self, node: Node, destination: Node) -> None:
        if node.size > destination.space:
            raise Refusal("no_space", node)

    def set_health(self, character: Node, health: float) -> None:
        if set_health(self.edit(), character.id, health):
            self.tell("die" if character.id == self.actor.id else "dies", character)

    def tell(self, key: str, *nodes: Node) -> None:
        names = [Subject(node) for node in nodes]
        own, observed = DONE[key]
        self.narrate(own.format(*names), observed.format(*names, actor=Subject(self.actor)))

    def narrate(self, own: str, observed: str = "") -> None:
        if own:
            self.narration.append(sentence(own))
        if observed:
            self.external.append(sentence(observed))

    def _with_rooms(self, nodes: list[Node], words: str) -> list[Node]:
        rooms = [self.room, *(self.before[way.to] for way in self.room.exits)]
        found = matches(words, nodes + rooms, self.room, forgiving=self.forgiving)
        is_label = self.forgiving and found and found[0].label.lower() == words
        return [self.room] if words == "room" and not is_label else found
