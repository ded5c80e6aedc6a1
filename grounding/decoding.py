"""Replies from a local model, held to their JSON schema by llguidance."""

from dataclasses import dataclass, field
from typing import Any, cast

import llguidance.hf
import torch
from llguidance import LLMatcher
from transformers import AutoTokenizer

from useevents.events import Narration
from useevents.grounding.backend import Completion, Request
from useevents.grounding.packed_model import PackedModel, load_model
from useevents.grounding.prompt import Message, messages, opening
from useevents.grounding.reply import reply_type

_RETRY_TEMPERATURE = 0.6
# Bounds the attention mask, and the wait of the other replies, when many long prompts arrive together.
_MOST_TOKENS_A_STEP = 1024


def reply_grammar(narration: Narration) -> str:
    """The reply's schema, with limits that keep a small model from rambling, spaced like the examples."""
    longest_telling = 2 * len(narration.narration) + 80
    longest_name = max(len(narration.primary.name), len(narration.secondary.name)) + 30
    attributes = {"maxItems": 3, "items": {"type": "string", "pattern": "^[a-z][a-z -]{1,28}[a-z]$"}}
    limits: dict[str, dict[str, Any]] = {
        "observer": {"pattern": r"^\{actor\} .+$", "maxLength": longest_telling},
        "retold": {"pattern": "^You.+$", "maxLength": longest_telling},
        "name": {"minLength": 1, "maxLength": longest_name},
        "description": {"maxLength": 400},
        "needs": attributes,
        "gains": attributes,
        "loses": attributes,
        "created": {"maxItems": 2},
    }
    schema = reply_type(narration.kind).model_json_schema()
    for part in [schema, *schema.get("$defs", {}).values()]:
        for name, rules in part["properties"].items():
            rules.update(limits.get(name, {}))
    return LLMatcher.grammar_from_json_schema(
        schema, overrides={"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
    )


@dataclass
class _Reply:
    matcher: LLMatcher
    sampler: torch.Generator | None
    """None on a first attempt, which takes the likeliest token."""
    prompt_tokens: int
    most_tokens: int
    unread: list[int]
    """Tokens that the model has yet to see."""
    tokens: list[int] = field(default_factory=list)

    @property
    def finished(self) -> bool:
        return self.matcher.is_stopped() or len(self.tokens) >= self.most_tokens

    def choose(self, logits: torch.Tensor) -> None:
        allowed = torch.frombuffer(bytearray(self.matcher.compute_logit_bias()), dtype=torch.uint8)
        logits = logits.masked_fill(allowed == 0, -torch.inf)
        if self.sampler is None:
            token = logits.argmax()
        else:
            token = torch.multinomial((logits / _RETRY_TEMPERATURE).softmax(0), 1, generator=self.sampler)
        self._write([int(token)])
        self.write_forced()

    def write_forced(self) -> None:
        """Keys and punctuation leave the model no choice, so they need no step of their own."""
        self._write(self.matcher.compute_ff_tokens())

    def _write(self, tokens: list[int]) -> None:
        tokens = tokens[: max(0, self.most_tokens - len(self.tokens))]
        self.matcher.consume_tokens(tokens)
        self.tokens += tokens
        self.unread += tokens


class Decoder:
    """Writes all the replies that were added, a step at a time."""

    def __init__(self, model_name: str, max_tokens: int) -> None:
        self._tokenizer = cast(Any, AutoTokenizer.from_pretrained(model_name))
        turns = ([*opening(), {"role": "user", "content": text}] for text in "ab")
        first, second = map(self._encode, turns)
        self._prefix = first[: next(i for i, token in enumerate(first) if token != second[i])]
        model = load_model(model_name)
        self._context: int = model.config.max_position_embeddings
        self._max_tokens = max_tokens
        self._vocabulary = llguidance.hf.from_tokenizer(self._tokenizer, n_vocab=model.config.vocab_size)
        self._model = PackedModel(model, self._prefix)
        self._replies: dict[int, _Reply] = {}

    @property
    def busy(self) -> bool:
        return bool(self._replies)

    def add(self, number: int, request: Request) -> None:
        prompt = self._encode(messages(request))
        reply = self._replies[number] = _Reply(
            matcher=LLMatcher(self._vocabulary, reply_grammar(request.narration), log_level=0),
            sampler=torch.Generator().manual_seed(request.attempt) if request.attempt > 1 else None,
            prompt_tokens=len(prompt),
            most_tokens=min(self._max_tokens, self._context - len(prompt)),
            unread=prompt[len(self._prefix) :],
        )
        reply.write_forced()

    def step(self) -> list[tuple[int, Completion]]:
        """Advance the replies by one pass of the model, and give those that are now finished."""
        additions = {}
        room = _MOST_TOKENS_A_STEP
        for number, reply in self._replies.items():
            if room and not reply.finished:
                additions[number], reply.unread = reply.unread[:room], reply.unread[room:]
                room -= len(additions[number])
        if additions:
            for number, logits in zip(additions, self._model.extend(additions), strict=True):
                if not self._replies[number].unread:
                    self._replies[number].choose(logits)
        finished = [number for number, reply in self._replies.items() if reply.finished]
        return [(number, self._finish(number)) for number in finished]

    def _finish(self, number: int) -> Completion:
        reply = self._replies.pop(number)
        self._model.forget(number)
        return Completion(
            text=self._vocabulary.decode_str(reply.tokens) if reply.matcher.is_accepting() else None,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=len(reply.tokens),
        )

    def _encode(self, conversation: list[Message]) -> list[int]:
        tokens: list[int] = self._tokenizer.apply_chat_template(
            conversation, add_generation_prompt=True, return_dict=False, enable_thinking=False
        )
        return tokens
