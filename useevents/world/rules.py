"""What each of LIGHT's verbs does once its targets are found."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from useevents.world import targets
from useevents.world.game_text import belongings, close_look, game_text_lines
from useevents.world.grammar import third_person
from useevents.world.nodes import set_equipped
from useevents.world.on_use import use_object
from useevents.world.state import Node, plain
from useevents.world.triples import holding_edge
from useevents.world.turn import Turn
from useevents.world.vocabulary import EMOTES
from useevents.world.wording import Refusal, Subject

_DIE_FACES = 20
_HIT_SPREAD = 10


class Rule(NamedTuple):
    perform: Callable[..., None]
    one: Callable[[Turn, str], targets.Targets] | None = None
    """Finds the targets when the words are one name."""
    two: Callable[[Turn, str, str], targets.Targets] | None = None
    """Finds them when the words are two names. With neither, `perform` gets the words."""


def _get(turn: Turn, item: Node, source: Node) -> None:
    turn.move(item, turn.actor)
    turn.tell("get" if source.kind == "room" else "get from", item, source)


def _drop(turn: Turn, item: Node) -> None:
    turn.move(item, turn.room)
    turn.tell("drop", item)


def _put(turn: Turn, item: Node, container: Node) -> None:
    if item is container:
        raise Refusal("itself", item)
    turn.move(item, container)
    turn.tell("put in" if "container" in container.flags else "put on", item, container)


def _give(turn: Turn, item: Node, recipient: Node) -> None:
    turn.move(item, recipient)
    turn.tell("give", item, recipient)


def _steal(turn: Turn, item: Node, victim: Node) -> None:
    turn.require_space(item, turn.actor)
    skill = max(1, 1 + turn.actor.properties["dexterity"] - victim.properties["dexterity"])
    succeeds = turn.roll(0, _DIE_FACES) <= skill
    if succeeds:
        turn.move(item, turn.actor)
    turn.tell("steal" if succeeds else "caught", item, victim)


def has_free_slot(actor: Node, item: Node) -> bool:
    """An object that is both wearable and wieldable needs a free slot of each sort."""
    return all(
        actor.properties[f"num_{slot}_items"] < actor.properties[f"max_{slot}_items"]
        for slot in item.flags & {"wearable", "wieldable"}
    )


def _equip(how: str, turn: Turn, item: Node) -> None:
    if item.equipped is not None:
        raise Refusal("already_equipped", item)
    if not has_free_slot(turn.actor, item):
        raise Refusal("slots_full", item)
    set_equipped(turn.edit(), item.id, how)
    turn.tell("wear" if holding_edge(turn.world[item.id]) == "IS_WEARING" else "wield", item)


def _remove(turn: Turn, item: Node) -> None:
    if not item.equipped:
        raise Refusal("not_equipped", item)
    set_equipped(turn.edit(), item.id, None)
    turn.tell("take off" if holding_edge(item) == "IS_WEARING" else "lower", item)


def _consume(verb: str, turn: Turn, item: Node) -> None:
    turn.edit().remove(item.id)
    turn.tell(verb, item)
    turn.set_health(turn.actor, turn.actor.properties["health"] + item.properties["food_energy"])


def _hit(turn: Turn, victim: Node) -> None:
    own = turn.actor.properties
    if own["pacifist"]:
        turn.tell("pacifist", victim)
        return
    power = own["damage"] + own["strength"]
    # LIGHT adds the attacker's dexterity, not the victim's, to the victim's armour.
    armour = victim.properties["defense"] + own["dexterity"]
    harm = turn.roll(max(0, power - _HIT_SPREAD), power + 1) - turn.roll(max(0, armour - _HIT_SPREAD), armour)
    turn.tell("hit" if harm > 1 else "miss", victim)
    if harm > 1:
        turn.set_health(victim, victim.properties["health"] - harm)


def _hug(turn: Turn, other: Node) -> None:
    turn.tell("hug", other)


def _examine(turn: Turn, node: Node) -> None:
    turn.tell("examine", node)
    way = next((way for way in turn.room.exits if way.to == node.id), None)
    turn.narration += filter(None, [plain(way.description)] if way else close_look(turn.world, node))


def _go(turn: Turn, room: Node) -> None:
    if room is turn.room:
        raise Refusal("already_here", room)
    if any(way.locked for way in turn.room.exits if way.to == room.id):
        raise Refusal("locked", room)
    turn.require_space(turn.actor, room)
    turn.tell("go" if _walk(turn, turn.actor, room) else "tired", room)


def _walk(turn: Turn, walker: Node, room: Node) -> bool:
    health, cost = walker.properties["health"], walker.properties["movement_energy_cost"]
    if health <= cost:
        return False
    turn.edit().move(walker.id, room.id)
    if cost:
        turn.edit().set_properties(walker.id, health=health - cost)
    for other in turn.world.children(turn.room.id):
        follows = (other.properties.get("following") or {}).get("target_id") == walker.id
        if follows and other.size <= turn.world[room.id].space:
            _walk(turn, other, room)
    return True


def _emote(turn: Turn, words: str) -> None:
    if words not in EMOTES:
        raise Refusal("unknown")
    turn.narrate(f"You {words}.", f"{Subject(turn.actor):{third_person(words)}}.")


def _say(turn: Turn, words: str) -> None:
    quoted = words[:1] in ('"', "“") and words[-1:] in ('"', "”")
    speech = plain(words[1:-1] if quoted else words)
    turn.narrate(f'You say, "{speech}"', f'{Subject(turn.actor):says}, "{speech}"')


def _look(turn: Turn, words: str) -> None:
    turn.narration += (line.text for line in game_text_lines(turn.world, turn.actor.id))


def _inventory(turn: Turn, words: str) -> None:
    turn.narration += list(belongings(turn.world, turn.actor, "You are")) or ["Your hands are empty."]


def _wait(turn: Turn, words: str) -> None:
    turn.tell("wait")


RULES = {
    "get": Rule(_get, targets.on_floor, targets.in_container),
    "drop": Rule(_drop, targets.carried),
    "put": Rule(_put, two=targets.carried_and_container),
    "give": Rule(_give, two=targets.carried_and_character),
    "steal": Rule(_steal, two=targets.on_victim),
    "wear": Rule(partial(_equip, "wear"), targets.held_with("wearable")),
    "wield": Rule(partial(_equip, "wield"), targets.held_with("wieldable")),
    "equip": Rule(partial(_equip, "equip"), targets.held_with("wearable", "wieldable")),
    "remove": Rule(_remove, targets.equipment),
    "eat": Rule(partial(_consume, "eat"), targets.held_with("food")),
    "drink": Rule(partial(_consume, "drink"), targets.held_with("drink")),
    "ingest": Rule(partial(_consume, "eat"), targets.held_with("food", "drink")),
    "hit": Rule(_hit, targets.character),
    "hug": Rule(_hug, targets.character),
    "examine": Rule(_examine, targets.anything),
    "go": Rule(_go, targets.next_room),
    "use": Rule(use_object, two=targets.tool_and_target),
    "emote": Rule(_emote),
    "say": Rule(_say),
    "look": Rule(_look),
    "inventory": Rule(_inventory),
    "wait": Rule(_wait),
}
