"""Drafts from an adapter."""

import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from transformers import AutoTokenizer

from useevents.converters.plain_events import new_wording_problems
from useevents.events import ACTOR, Grounding, Narration, assemble_event
from useevents.grounding.backend import Completion, Request, Tokens
from useevents.grounding.checks import draft_problem
from useevents.grounding.small.adapters import read_record
from useevents.grounding.small.conversion import load_translator
from useevents.grounding.small.notation import read_answer, write_question

_MOST_QUESTION_TOKENS = 768
_MOST_ANSWER_TOKENS = 200
_FIRST_ATTEMPT = {"beam_size": 4, "num_hypotheses": 4}
_RETRY = {"beam_size": 1, "num_hypotheses": 8, "sampling_topk": 10, "sampling_temperature": 0.7}


class SmallModel:
    def __init__(self, adapter: Path) -> None:
        base = read_record(adapter).base
        self._tokenizer = cast(Any, AutoTokenizer.from_pretrained(base, split_special_tokens=True))
        self._translator = load_translator(base, adapter)

    def complete(self, requests: list[Request]) -> list[Completion]:
        """A first attempt takes the likeliest answer that will do, and a retry samples."""
        questions = [write_question(request.narration) for request in requests]
        completions = {}
        for search in (_FIRST_ATTEMPT, _RETRY):
            batch = [n for n, request in enumerate(requests) if (request.attempt > 1) == (search is _RETRY)]
            sources = [self._tokens(questions[n]) for n in batch]
            results = self._translator.translate_batch(
                sources,
                max_batch_size=math.ceil(len(sources) / self._translator.num_translators),
                max_decoding_length=_MOST_ANSWER_TOKENS,
                **search,
            )
            for n, source, result in zip(batch, sources, results, strict=True):
                answers = [self._text(answer, questions[n]) for answer in result.hypotheses]
                grounding = _best(requests[n].narration, answers)
                completions[n] = Completion(
                    grounding=grounding,
                    mistake=None if grounding else "None of the model's answers could be executed.",
                    tokens=Tokens(len(source), len(result.hypotheses[0])),
                )
        return [completions[n] for n in range(len(requests))]

    def _tokens(self, text: str) -> list[str]:
        ids = self._tokenizer(text, truncation=True, max_length=_MOST_QUESTION_TOKENS).input_ids
        return cast(list[str], self._tokenizer.convert_ids_to_tokens(ids))

    def _text(self, answer: list[str], question: str) -> str:
        """The vocabulary lacks letters such as ñ, so words that hold them are restored from the question."""
        text, unknown = self._joined(answer), self._tokenizer.unk_token
        for word in re.findall(r"\w+", question) if unknown in text else ():
            if unknown in (spelt := self._joined(self._tokens(word)[:-1])):
                text = re.sub(rf"(?<!\w){re.escape(spelt)}(?!\w)", word, text)
        return text.replace(unknown, "")

    def _joined(self, tokens: list[str]) -> str:
        return str(self._tokenizer.convert_tokens_to_string(tokens))


def _best(narration: Narration, answers: list[str]) -> Grounding | None:
    """The first of those that execute and leave the worker least wording to mend."""
    usable = []
    for answer in answers:
        with suppress(ValueError):
            if not draft_problem(narration, grounding := read_answer(narration, answer)):
                usable.append(grounding)
    plain = assemble_event("draft", narration, Grounding(external=ACTOR))
    return min(
        usable,
        key=lambda g: len(new_wording_problems(plain, assemble_event("draft", narration, g))),
        default=None,
    )
