"""Replies from an instruct model on this machine, held to their JSON schema by llguidance."""

from typing import Any, cast

import llguidance.hf
from llguidance import LLMatcher
from transformers import AutoModelForCausalLM, AutoTokenizer, LogitsProcessorList

from useevents.events import Narration
from useevents.grounding.backend import Completion, Request, Tokens
from useevents.grounding.chat.grammar_mask import GrammarMask
from useevents.grounding.chat.prompt import messages
from useevents.grounding.chat.reply import CUT_OFF, read_completion, reply_type
from useevents.hardware import PRECISIONS, choose_device, choose_precision

_RETRY_TEMPERATURE = 0.6


def reply_grammar(narration: Narration) -> str:
    """The reply's schema, with limits that keep a small model from rambling, spaced like the examples."""
    longest_telling = 2 * len(narration.narration) + 80
    longest_name = max(len(thing.name) for thing in narration.objects.values()) + 30
    attributes = {"maxItems": 3, "items": {"type": "string", "pattern": "^[a-z][a-z -]{1,28}[a-z]$"}}
    limits: dict[str, dict[str, Any]] = {
        "observer": {"pattern": r"^\{actor\} .+$", "maxLength": longest_telling},
        "name": {"minLength": 1, "maxLength": longest_name},
        "description": {"maxLength": 400},
        "needs": attributes,
        "gains": attributes,
        "loses": attributes,
        "created": {"maxItems": 2},
    }
    schema = reply_type(narration).model_json_schema()
    for part in [schema, *schema.get("$defs", {}).values()]:
        for name, rules in part["properties"].items():
            rules.update(limits.get(name, {}))
    return LLMatcher.grammar_from_json_schema(
        schema, overrides={"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
    )


class InstructModel:
    def __init__(self, name: str, max_tokens: int) -> None:
        device = choose_device("auto")
        dtype = PRECISIONS[choose_precision("auto", device)]
        self._tokenizer = cast(Any, AutoTokenizer.from_pretrained(name, padding_side="left"))
        self._tokenizer.pad_token = self._tokenizer.eos_token
        self._model = cast(Any, AutoModelForCausalLM.from_pretrained(name, dtype=dtype)).to(device)
        config = self._model.config.get_text_config()
        self._context: int = config.max_position_embeddings
        self._vocabulary = llguidance.hf.from_tokenizer(self._tokenizer, n_vocab=config.vocab_size)
        self._max_tokens = max_tokens

    def complete(self, requests: list[Request]) -> list[Completion]:
        """A first attempt takes the likeliest tokens, and a retry samples."""
        prompts = [self._encode(request) for request in requests]
        too_long = Completion(mistake="The narration is too long for this model.", final=True)
        completions = [too_long] * len(requests)
        fitting = [n for n, prompt in enumerate(prompts) if len(prompt) < self._context * 0.9]
        for retry in (False, True):
            if batch := [n for n in fitting if (requests[n].attempt > 1) == retry]:
                narrations = [requests[n].narration for n in batch]
                replies = self._generate(narrations, [prompts[n] for n in batch], sample=retry)
                for n, reply in zip(batch, replies, strict=True):
                    completions[n] = self._read(requests[n].narration, len(prompts[n]), reply)
        return completions

    def _generate(self, narrations: list[Narration], prompts: list[list[int]], sample: bool) -> Any:
        batch = self._tokenizer.pad({"input_ids": prompts}, return_tensors="pt").to(self._model.device)
        length = batch.input_ids.shape[1]
        matchers = [LLMatcher(self._vocabulary, reply_grammar(each), log_level=0) for each in narrations]
        written = self._model.generate(
            **batch,
            logits_processor=LogitsProcessorList([GrammarMask(matchers, length)]),
            max_new_tokens=min(self._max_tokens, self._context - length),
            do_sample=sample,
            temperature=_RETRY_TEMPERATURE if sample else None,
            eos_token_id=self._vocabulary.eos_token,
            pad_token_id=self._vocabulary.eos_token,
        )
        return written[:, length:].tolist()

    def _read(self, narration: Narration, prompt_length: int, reply: list[int]) -> Completion:
        if self._vocabulary.eos_token not in reply:
            return Completion(mistake=CUT_OFF, tokens=Tokens(prompt_length, len(reply)))
        reply = reply[: reply.index(self._vocabulary.eos_token)]
        tokens = Tokens(prompt_length, len(reply))
        return read_completion(narration, self._vocabulary.decode_str(reply), tokens)

    def _encode(self, request: Request) -> list[int]:
        tokens: list[int] = self._tokenizer.apply_chat_template(
            messages(request), add_generation_prompt=True, return_dict=False, enable_thinking=False
        )
        return tokens
