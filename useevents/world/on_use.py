"""LIGHT's `on_use` rules: constraints and events listed on the object that is used."""

import operator
import re
from collections.abc import Mapping
from typing import Any

from useevents.world.light_nodes import EXTENSION, light_fields, read_node
from useevents.world.state import Node, plain
from useevents.world.turn import Turn
from useevents.world.vocabulary import HOLLOW
from useevents.world.wording import Refusal, definite

Params = Mapping[str, Any]

_COMPARISONS = {
    "eq": operator.eq,
    "neq": operator.ne,
    "greater": operator.gt,
    "geq": operator.ge,
    "less": operator.lt,
    "leq": operator.le,
}
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{actor_text\}|\{recipient_text\}")


def use_object(turn: Turn, tool: Node, target: Node) -> None:
    """Fire the tool's first rule that is satisfied and not spent."""
    if tool.properties["on_use"] is None:
        raise Refusal("no_use", tool)
    try:
        _Use(turn, tool, target).run()
    except (AttributeError, KeyError, TypeError, ValueError):
        # Rules are free-form JSON, and LIGHT loads a world whatever they hold.
        raise Refusal("broken_rule", tool) from None


class _Use:
    def __init__(self, turn: Turn, tool: Node, target: Node) -> None:
        self.turn, self.world, self.tool, self.target = turn, turn.edit(), tool, target

    def run(self) -> None:
        rules = list(self.tool.properties["on_use"])
        for index, rule in enumerate(rules):
            if not all(self._holds(entry["type"], entry.get("params", {})) for entry in rule["constraints"]):
                continue
            if (uses := rule.get("remaining_uses", "inf")) != "inf":
                if int(uses) <= 0:
                    continue
                rules[index] = {**rule, "remaining_uses": int(uses) - 1}
                self.world.set_properties(self.tool.id, on_use=rules)
            events = {
                "broadcast_message": self._broadcast,
                "create_entity": self._create,
                "modify_attribute": self._modify,
            }
            for entry in rule["events"]:
                events[entry["type"]](entry.get("params", {}))
            if not self.turn.narration:
                self.turn.tell("used", self.tool, self.target)
            return
        self.turn.tell("use", self.tool, self.target)

    def _subject(self, params: Params) -> str:
        return {"in_used_target_item": self.target.id, "in_used_item": self.tool.id}[params["type"]]

    def _holds(self, constraint: str, params: Params) -> bool:
        match constraint:
            case "is_holding":
                return True
            case "used_with_item_name":
                return bool(params["item"] == self.target.name)
            case "used_with_agent":
                return self.target.kind == "character"
            case "in_room":
                return bool(params["room_name"] == (*self.turn.room.aliases, self.turn.room.name)[0])
            case "attribute_compare_value":
                return self._compare(params)
        raise KeyError(constraint)

    def _compare(self, params: Params) -> bool:
        node = self.world[self._subject(params)]
        fields = light_fields(node)
        if node.kind == "object":
            fields["container"] = bool(node.flags & HOLLOW)
        if params["key"] not in fields:
            return False
        value = fields[params["key"]]
        # LIGHT converts the listed text only when the value is an integer, so a float never equals it.
        is_number = isinstance(value, int) or (
            isinstance(value, float) and params["cmp_type"] not in ("eq", "neq")
        )
        compare = _COMPARISONS[params["cmp_type"]]
        return any(
            compare(value, float(text) if is_number else text)
            for text in params["list"].strip("][").split(", ")
        )

    def _broadcast(self, params: Params) -> None:
        actor = self.turn.actor
        on_self = self.target.id == actor.id
        own_ending = params.get("self_as_target_view" if on_self else "self_not_target_view", "")
        own = f"{params.get('self_view', '')} {self._expand(own_ending, 'you', 'you' if on_self else None)}"
        observed = params.get("self_not_target_view", params.get("room_view", ""))
        self.turn.narrate(plain(own), plain(self._expand(observed, definite(actor), None)))

    def _expand(self, template: str, actor: str, recipient: str | None) -> str:
        words = {
            "{{": "{",
            "}}": "}",
            "{actor_text}": actor,
            "{recipient_text}": recipient or definite(self.target),
        }
        return _PLACEHOLDER.sub(lambda found: words[found[0]], template)

    def _create(self, params: Params) -> None:
        room = self.target if self.target.kind == "room" else self.turn.room
        places = {"in_room": room.id, "in_actor": self.turn.actor.id}
        holder = self.world[places.get(params["type"]) or self._subject(params)]
        node = read_node(self.world.new_id(params["object"]["name"]), "object", params["object"])
        self.world.add(node._replace(container=holder.id, contents=()))
        # LIGHT takes no space for a created object.
        self.world.change(holder.id, space=holder.space)

    def _modify(self, params: Params) -> None:
        node = self.world[self._subject(params)]
        key, value = params["key"], params["value"]
        fields = light_fields(node)
        if value.startswith(("+", "-")):
            value = fields[key] + float(value)
        elif value.startswith("="):
            value = float(value[1:])
        if key == "health" and node.kind == "character":
            self.turn.set_health(node, value)
        elif key in fields and key not in fields.get(EXTENSION, {}).get("properties", ()):
            if key == "container" and not value:
                fields["is_surface"] = False
            changed = read_node(node.id, node.kind, {**fields, key: value})
            self.world.replace(changed._replace(source=node.source, exits=node.exits))
        else:
            self.world.set_properties(node.id, **{key: value})
