"""Drafts from an adapter."""

from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from transformers import AutoTokenizer

from useevents.events import Narration
from useevents.grounding.backend import Completion, Request, Tokens
from useevents.grounding.small.adapters import read_record
from useevents.grounding.small.conversion import load_translator
from useevents.grounding.small.notation import read_answer, write_question

_MOST_QUESTION_TOKENS = 768
_MOST_ANSWER_TOKENS = 256


class SmallModel:
    def __init__(self, adapter: Path) -> None:
        base = read_record(adapter).base
        self._tokenizer = cast(Any, AutoTokenizer.from_pretrained(base, split_special_tokens=True))
        self._translator = load_translator(base, adapter)

    def complete(self, requests: list[Request]) -> list[Completion]:
        questions = [self._tokens(write_question(request.narration)) for request in requests]
        results = self._translator.translate_batch(
            questions, beam_size=1, max_decoding_length=_MOST_ANSWER_TOKENS
        )
        return [
            self._read(request.narration, question, result.hypotheses[0])
            for request, question, result in zip(requests, questions, results, strict=True)
        ]

    def _read(self, narration: Narration, question: list[str], answer: list[str]) -> Completion:
        tokens = Tokens(len(question), len(answer))
        with suppress(ValueError):
            text = self._tokenizer.convert_tokens_to_string(answer)
            return Completion(grounding=read_answer(narration, text), tokens=tokens)
        return Completion(mistake="The model's answer could not be read.", tokens=tokens)

    def _tokens(self, text: str) -> list[str]:
        ids = self._tokenizer(text, truncation=True, max_length=_MOST_QUESTION_TOKENS).input_ids
        return cast(list[str], self._tokenizer.convert_ids_to_tokens(ids))
