"""The conversation that asks for a draft: instructions, worked examples, then the narration."""

import json
from functools import cache
from importlib.resources import files

from pydantic import BaseModel

from useevents.events import Narration
from useevents.grounding.backend import Request
from useevents.grounding.chat.client import Message, most_tokens
from useevents.grounding.chat.reply import FullReply, ShortReply, reply_type

MAX_MISTAKE = 300
_DATA = files("useevents.grounding") / "data"
# Chat templates' special tokens open with one of these. As JSON escapes they mean the same and open nothing.
_ESCAPES = {ord("<"): "\\u003c", ord("["): "\\u005b"}


class Example(BaseModel):
    narration: Narration
    reply: FullReply | ShortReply


@cache
def examples() -> list[Example]:
    lines = (_DATA / "examples.jsonl").read_text(encoding="utf-8").splitlines()
    return [Example.model_validate_json(line) for line in lines]


@cache
def opening() -> list[Message]:
    """The messages that every request starts with, so that a back end can cache them."""
    opening = [{"role": "system", "content": (_DATA / "instructions.txt").read_text(encoding="utf-8")}]
    for example in examples():
        opening.append(_question(example.narration, None))
        opening.append({"role": "assistant", "content": json.dumps(example.reply.model_dump())})
    return opening


def messages(request: Request) -> list[Message]:
    return [*opening(), _question(request.narration, request.mistake)]


def most_prompt_tokens(narration: Narration) -> int:
    """A bound for any tokenizer and any attempt: a token is at least a byte, and the schema is billed too."""
    longest = messages(Request(narration=narration, mistake="<" * MAX_MISTAKE))
    schema = json.dumps(reply_type(narration).model_json_schema())
    return len(schema) + most_tokens(longest)


def _question(narration: Narration, mistake: str | None) -> Message:
    fields = {
        "kind": narration.kind,
        **{str(role): thing.model_dump() for role, thing in narration.objects.items()},
        "action": narration.phrase,
        "narration": narration.narration,
    }
    if mistake:
        fields["mistake_to_avoid"] = mistake[:MAX_MISTAKE]
    return {"role": "user", "content": json.dumps(fields, ensure_ascii=False).translate(_ESCAPES)}
