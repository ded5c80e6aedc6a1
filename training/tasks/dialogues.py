"""LIGHT's dialogue episodes, as rooms with a script.

The layout follows ParlAI's reader of light-dialog-processed-small7.pkl. It is untried on that file itself.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from useevents.converters.names import name_key
from useevents.errors import UserError, describe_invalid
from useevents.events import one_line
from useevents.training.tasks.playthroughs import Cue, Place
from useevents.world.grammar import split_article
from useevents.world.nodes import new_character, new_object, new_room, set_equipped
from useevents.world.parsing import Command, splits
from useevents.world.state import World
from useevents.world.vocabulary import HOLLOW, Flag

_FLAG_OF_VERB: dict[str, Flag] = {"eat": "food", "drink": "drink", "wear": "wearable", "wield": "wieldable"}
_MOVING_VERBS = frozenset({"get", "drop", "put", "give", "steal", "remove", *_FLAG_OF_VERB})


class _Agent(BaseModel):
    name: str
    persona: str | None = None


class _Setting(BaseModel):
    name: str
    description: str | None = None
    background: str | None = None


class _Episode(BaseModel):
    agents: list[_Agent] = Field(min_length=2, max_length=2)
    setting: _Setting
    all_descriptions: dict[str, str | None] = {}
    speech: list[str | None]
    action: list[str | None]
    emote: list[str | None] = []
    available_actions: list[list[str] | None] = []
    room_objects: list[list[str] | None] = []
    room_agents: list[list[str] | None] = []
    carrying: list[list[str] | None] = []
    wearing: list[list[str] | None] = []
    wielding: list[list[str] | None] = []


def is_dialogues(data: Any) -> bool:
    return isinstance(data, list) and bool(data) and isinstance(data[0], dict) and "agents" in data[0]


def dialogue_places(data: list[Any], where: str, rooms: Iterable[Place]) -> list[Place]:
    """Episodes give no flags, so objects take those of namesakes in `rooms` and those that actions imply."""
    flags: dict[str, set[Flag]] = defaultdict(set)
    for place in rooms:
        for node in place.world.of_kind("object"):
            flags[name_key(node.name)] |= node.flags
    # Two passes, so that a large file is never held twice.
    for action in {action for episode in _episodes(data, where) for action in _actions(episode)}:
        for name, flag in _implied_flags(action):
            flags[name_key(name)].add(flag)
    return [_place(episode, flags) for episode in _episodes(data, where)]


def _episodes(data: list[Any], where: str) -> Iterator[_Episode]:
    for number, record in enumerate(data, 1):
        try:
            yield _Episode.model_validate(record)
        except ValidationError as error:
            problem = describe_invalid(error).split("; ")[0]
            raise UserError(f"{where}, episode {number}, is not a LIGHT dialogue. Mend {problem}.") from None


def _actions(episode: _Episode) -> Iterator[str]:
    for actions in (*episode.available_actions, episode.action):
        yield from filter(None, actions or ())


def _command(action: str) -> Command:
    verb, _, words = one_line(action).lower().partition(" ")
    return Command(verb, words)


def _implied_flags(action: str) -> Iterator[tuple[str, Flag]]:
    command = _command(action)
    if command.verb not in _MOVING_VERBS:
        return
    for item, other in list(splits(command)) or [(command.words, "")]:
        yield item, "gettable"
        if command.verb in _FLAG_OF_VERB:
            yield item, _FLAG_OF_VERB[command.verb]
        if command.verb == "put":
            yield other, "surface" if command.words == f"{item} on {other}" else "container"


def _place(episode: _Episode, flags: Mapping[str, set[Flag]]) -> Place:
    setting = episode.setting
    world = World([new_room("room", setting.name, setting.description or "", setting.background or "")])
    descriptions = {name_key(name): text or "" for name, text in episode.all_descriptions.items()}
    placed: dict[str, str] = {}

    def add(listed: str, container: str, *own_flags: Flag) -> str:
        prefix, name = split_article(one_line(listed))
        key, node_id = name_key(name), world.new_id(name)
        node = new_object(
            node_id, name, container, descriptions.get(key, ""), [*flags.get(key, ()), *own_flags]
        )
        world.add(node._replace(prefix=prefix))
        placed[key] = node_id
        return node_id

    speakers = [f"speaker {turn}" for turn in range(2)]
    for speaker, agent in zip(speakers, episode.agents, strict=True):
        description = descriptions.get(name_key(agent.name), "")
        world.add(new_character(speaker, agent.name, "room", description, agent.persona or ""))
    present = {name_key(agent.name) for agent in episode.agents}
    for listed in _at(episode.room_agents, 0):
        prefix, name = split_article(one_line(listed))
        if name_key(name) not in present:
            bystander = new_character(world.new_id(name), name, "room", descriptions.get(name_key(name), ""))
            world.add(bystander._replace(prefix=prefix))
    for name in _at(episode.room_objects, 0):
        add(name, "room")
    for turn, speaker in enumerate(speakers):
        equipped = set()
        for how, names in (("wear", _at(episode.wearing, turn)), ("wield", _wielded_at_start(episode, turn))):
            for name in names:
                set_equipped(world, add(name, speaker, "gettable", _FLAG_OF_VERB[how]), how)
                equipped.add(name_key(name))
        for name in _carried_at_start(episode, turn):
            if name_key(name) not in equipped:
                add(name, speaker, "gettable")
    # What starts inside a container shows only in the actions that would take it out.
    for action in _actions(episode):
        for item, holder in splits(_command(action)) if action.startswith("get ") else ():
            if name_key(item) not in placed and (holder_id := placed.get(name_key(holder))):
                if not world[holder_id].flags & HOLLOW:
                    world.change(holder_id, flags=world[holder_id].flags | {"container"})
                add(item, holder_id, "gettable")
    return Place(world, tuple(_script(episode, speakers)))


def _at(turns: list[list[str] | None], turn: int) -> list[str]:
    return (turns[turn] if turn < len(turns) else None) or []


def _wielded_at_start(episode: _Episode, turn: int) -> list[str]:
    """LIGHT's file lists nothing as wielded. What is removed, and was not worn or put on first, must be."""
    names = list(_at(episode.wielding, turn))
    accounted = set(map(name_key, [*names, *_at(episode.wearing, turn)]))
    offered = [action for action in _at(episode.available_actions, turn) if action.startswith("remove ")]
    for action in filter(None, [*offered, *episode.action[turn::2]]):
        verb, words = _command(action)
        item = next((item for item, _ in splits(Command(verb, words))), words)
        if verb in ("remove", "unwield") and name_key(item) not in accounted:
            names.append(item)
        if verb in ("remove", "unwield", "wear", "wield", "get", "steal"):
            accounted.add(name_key(item))
    return names


def _carried_at_start(episode: _Episode, turn: int) -> list[str]:
    """The second speaker's things are first listed after the first speaker's action, which is undone here."""
    names = list(_at(episode.carrying, turn))
    opening = _command(episode.action[0] or "") if turn and episode.action else Command("", "")
    for item, _ in list(splits(opening))[-1:]:
        if opening.verb == "steal":
            names.append(item)
        elif opening.verb == "give" and (given := [n for n in names if name_key(n) == name_key(item)]):
            names.remove(given[0])
    return names


def _script(episode: _Episode, speakers: list[str]) -> Iterator[Cue]:
    for turn in range(max(len(episode.speech), len(episode.action))):
        speaker = speakers[turn % 2]
        for verb, texts in (("say ", episode.speech), ("", episode.action), ("emote ", episode.emote)):
            if turn < len(texts) and (text := one_line(texts[turn] or "")):
                yield Cue(speaker, verb + text, is_game_action=not verb)
