"""The conversation that asks for a draft: instructions, worked examples, then the narration."""

import json
from functools import cache
from pathlib import Path

from pydantic import ValidationInfo, field_validator

from useevents.errors import UserError
from useevents.events import Narration, Record
from useevents.files import read_text
from useevents.grounding.backend import Opening, Request
from useevents.grounding.chat.client import Message, most_tokens
from useevents.grounding.chat.reply import ShortReply, read_reply, reply_type, schema_of
from useevents.grounding.checks import draft_problem
from useevents.toml_records import read_toml

MAX_MISTAKE = 300
_DATA = Path(__file__).parents[1] / "data"
BUILT_IN_INSTRUCTIONS, BUILT_IN_EXAMPLES = _DATA / "instructions.txt", _DATA / "examples.toml"
# Chat templates' special tokens open with one of these. As JSON escapes they mean the same and open nothing.
_ESCAPES = {ord("<"): "\\u003c", ord("["): "\\u005b"}


class Example(Record):
    narration: Narration
    reply: ShortReply

    @field_validator("reply", mode="before")
    @classmethod
    def _would_do_as_a_draft(cls, reply: object, info: ValidationInfo) -> object:
        if not (narration := info.data.get("narration")):
            return reply
        if problem := draft_problem(narration, read_reply(narration, reply)):
            raise ValueError(problem)
        return reply_type(narration).model_validate(reply)


class _Examples(Record):
    examples: tuple[Example, ...]


def examples(path: Path = BUILT_IN_EXAMPLES) -> tuple[Example, ...]:
    return read_toml(path, _Examples).examples


def read_opening(instructions_file: Path, examples_file: Path) -> Opening:
    if not (instructions := read_text(instructions_file).replace("\r\n", "\n")).strip():
        raise UserError(f"{instructions_file} is empty. Write the drafter's instructions in it.")
    opening = [{"role": "system", "content": instructions}]
    for example in examples(examples_file):
        opening.append(_question(example.narration, None))
        opening.append({"role": "assistant", "content": json.dumps(example.reply.model_dump())})
    return tuple(opening)


@cache
def _built_in_opening() -> Opening:
    return read_opening(BUILT_IN_INSTRUCTIONS, BUILT_IN_EXAMPLES)


def messages(request: Request) -> list[Message]:
    return [*(request.opening or _built_in_opening()), _question(request.narration, request.mistake)]


def most_prompt_tokens(narration: Narration, opening: Opening = ()) -> int:
    """A bound for any tokenizer and any attempt: a token is at least a byte, and the schema is billed too."""
    longest = messages(Request(narration=narration, mistake="<" * MAX_MISTAKE, opening=opening))
    return len(schema_of(reply_type(narration))) + most_tokens(longest)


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
