"""An event as an `on_use` rule of stock LIGHT, and what the rule cannot say."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from useevents.events import ACTOR, Event, Role
from useevents.world.effects import apply_event
from useevents.world.light_nodes import light_fields
from useevents.world.nodes import split_attributes
from useevents.world.state import Node, World
from useevents.world.vocabulary import HOLLOW

LOSSES = {
    "phrase": "LIGHT knows only 'use x with y'",
    "nothing_held": "LIGHT fires only the rules of a held object, so it cannot play the event",
    "held": "LIGHT asks only that the used object is held",
    "required": "LIGHT can test only the target's own flags",
    "destroyed": "LIGHT cannot remove an object",
    "moved": "LIGHT cannot move an object, or create one inside another new one",
    "equipped": "LIGHT cannot make an object worn or wielded",
    "used_object_changed": "LIGHT cannot change the used object",
    "attribute": "LIGHT cannot delete a custom attribute, or give one to a new object",
    "text": "LIGHT reads text that starts with +, - or = as arithmetic",
}
"""Each kind of loss, and why."""

_TARGET = "in_used_target_item"
_CREATED_FIELDS = ("name", "desc", "size", "contain_size", "container", "is_surface")

Entry = dict[str, Any]


class Loss(NamedTuple):
    kind: str
    detail: str


def tool_and_target(event: Event) -> tuple[Role, ...]:
    """LIGHT's rule sits on an object that the actor holds. An only object is used with no target."""
    return ("secondary", "primary") if event.held == "secondary" else tuple(event.objects)


def on_use_rule(before: World, actor: str, event: Event, keys: dict[str, str]) -> tuple[Entry, list[Loss]]:
    """The rule for a staged event. It uses none of the forms that crash LIGHT."""
    translation = _Translation(before, actor, event, keys)
    constraints = list(translation.constraints())
    effects = list(translation.effects())
    observed = "{actor_text}".join(
        part.replace("{", "{{").replace("}", "}}") for part in event.external.split(ACTOR)
    )
    message = _entry("broadcast_message", self_view=event.narration, room_view=observed)
    rule = {
        "constraints": constraints,
        "events": [message, *effects],
        "remaining_uses": "inf" if event.final is None else 1,
    }
    return rule, translation.losses


def _entry(kind: str, **params: Any) -> Entry:
    return {"type": kind, "params": params}


def _set(key: str, value: str) -> Entry:
    return _entry("modify_attribute", type=_TARGET, key=key, value=value)


def _light_flags(node: Node) -> set[str]:
    """To LIGHT a surface is a container."""
    return {"container" if flag in HOLLOW else flag for flag in node.flags}


class _Translation:
    def __init__(self, before: World, actor: str, event: Event, keys: dict[str, str]) -> None:
        self.event, self.actor = event, actor
        self.roles = tool_and_target(event)
        self.tool, *self.targets = (before[keys[role]] for role in self.roles)
        self.after = before.copy()
        all_keys = apply_event(self.after, actor, event, keys)
        self.created = [self.after[node_id] for key, node_id in all_keys.items() if key not in keys]
        self.losses: list[Loss] = []

    def constraints(self) -> Iterator[Entry]:
        yield _entry("is_holding", complement="used_item")
        if self.event.held in ("either", "both"):
            self._lose("held", self.event.held)
        for attribute in self.event.objects[self.roles[0]].attributes:
            self._lose("required", f"{self.tool.name}: {attribute}")
        for target in self.targets:
            yield _entry("used_with_item_name", item=target.name)
            flags, custom = split_attributes(self.event.objects[self.roles[1]].attributes)
            for flag in sorted(_light_flags(target._replace(flags=flags))):
                yield _entry("attribute_compare_value", type=_TARGET, key=flag, cmp_type="eq", list="[1]")
            for attribute in custom:
                self._lose("required", f"{target.name}: {attribute}")

    def effects(self) -> Iterator[Entry]:
        for old in (self.tool, *self.targets):
            new = self.after.nodes.get(old.id)
            if new is None:
                self._lose("destroyed", old.name)
                continue
            if new.container != old.container:
                self._lose("moved", old.name)
            if new.equipped:
                self._lose("equipped", old.name)
            if old is not self.tool:
                yield from self._changes(old, new)
            elif any(
                getattr(old, key) != getattr(new, key)
                for key in ("name", "description", "flags", "attributes")
            ):
                self._lose("used_object_changed", old.name)
        yield from map(self._creation, self.created)

    def _changes(self, old: Node, new: Node) -> Iterator[Entry]:
        for key, was, now in (("name", old.name, new.name), ("desc", old.description, new.description)):
            if now != was and now.startswith(("+", "-", "=")):
                self._lose("text", now)
            elif now != was:
                yield _set(key, now)
        for flag in sorted(_light_flags(old) ^ _light_flags(new)):
            yield _set(flag, "=1" if flag in _light_flags(new) else "=0")
        if (new.flags - old.flags) & HOLLOW:
            yield _set("contain_size", f"={new.space}")
            yield _set("surface_type", "on" if "surface" in new.flags else "in")
        # The prefix keeps an attribute such as "dead" or "size" off LIGHT's own fields.
        yield from (
            _set(f"attribute_{name}", "true") for name in new.attributes if name not in old.attributes
        )
        for name in old.attributes:
            if name not in new.attributes:
                self._lose("attribute", f"{old.name}: -{name}")

    def _creation(self, node: Node) -> Entry:
        places = {
            self.after[self.actor].container: "in_room",
            self.actor: "in_actor",
            self.tool.id: "in_used_item",
            **{target.id: _TARGET for target in self.targets},
        }
        if node.container not in places:
            self._lose("moved", node.name)
        if node.equipped:
            self._lose("equipped", node.name)
        for name in node.attributes:
            self._lose("attribute", f"{node.name}: +{name}")
        fields = light_fields(node)
        entry = {key: fields[key] for key in (*_CREATED_FIELDS, "gettable", *sorted(node.flags - HOLLOW))}
        return _entry("create_entity", type=places.get(node.container, "in_room"), object=entry)

    def _lose(self, kind: str, detail: str) -> None:
        self.losses.append(Loss(kind, detail))
