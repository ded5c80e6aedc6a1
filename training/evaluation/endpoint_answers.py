"""Answers from an OpenAI-compatible endpoint. Each is on disk once it has come, and is never bought twice."""

import asyncio
import hashlib
import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import TextIO

from useevents.errors import UserError, require_format
from useevents.grounding.backend import NO_TOKENS, DrafterUnavailable
from useevents.grounding.chat.client import ChatClient, Wording, most_tokens
from useevents.grounding.settings import DrafterSettings
from useevents.progress import note, progress_bar
from useevents.training.evaluation.few_shot import Prompt

ANSWERS_FILE = "answers.jsonl"
ANSWERS_FORMAT_VERSION = 1
_WORDING = Wording(
    "answer", "chat completions with these options", lambda name: f"--{name.replace('_', '-')}"
)


class EndpointAnswers:
    def __init__(self, settings: DrafterSettings, folder: Path) -> None:
        self._settings, self._path = settings, folder / ANSWERS_FILE
        self._stored: dict[str, str] = {}
        self._used = NO_TOKENS
        self._cut_off = 0
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError, LookupError, TypeError):  # A kill can cut a line short.
                record = json.loads(line)
                require_format(self._path, "answer", record["format_version"], ANSWERS_FORMAT_VERSION)
                self._stored[record["request"]] = record["answer"]

    def unanswered(self, prompts: Sequence[Prompt]) -> list[Prompt]:
        return [prompt for prompt in prompts if self._key(prompt) not in self._stored]

    def most_cost(self, prompts: Sequence[Prompt]) -> Decimal:
        read = sum(most_tokens(prompt.messages) for prompt in prompts)
        return self._settings.cost(read, len(prompts) * self._settings.max_tokens)

    def answers(self, prompts: Sequence[Prompt]) -> dict[Prompt, str]:
        if due := self.unanswered(prompts):
            with self._path.open("a", encoding="utf-8") as file, progress_bar() as bar:
                task = bar.add_task("Asking", total=len(due))
                failures = asyncio.run(self._ask_all(due, file, lambda: bar.advance(task)))
            note(f"Used {sum(self._used):,} tokens, which cost {self._settings.cost(*self._used):,.2f}.")
            if failures:
                raise UserError(
                    f"{failures[0]} The answers so far are kept: run the command again for the rest."
                )
            if self._cut_off:
                note(f"{self._cut_off:,} answers were cut off. If the model reasons, raise --max-new-tokens.")
        return {prompt: self._stored[self._key(prompt)] for prompt in prompts}

    async def _ask_all(self, due: list[Prompt], file: TextIO, advance: Callable[[], None]) -> list[UserError]:
        """After a failure nothing new is sent, but what is under way is paid for, and so awaited."""
        waiting, client = iter(due), ChatClient(self._settings, _WORDING)
        failures: list[UserError] = []

        async def work() -> None:
            while not failures and (prompt := next(waiting, None)):
                try:
                    text, ending, tokens = await client.answer(prompt.messages, most_tokens(prompt.messages))
                except DrafterUnavailable as failure:
                    failures.append(failure)
                    tokens = failure.tokens
                else:
                    self._store(file, prompt, "" if ending == "turned_away" else text)
                    self._cut_off += ending == "cut_off"
                    advance()
                self._used = self._used.plus(tokens)

        try:
            await asyncio.gather(*(work() for _ in range(self._settings.concurrency)))
        finally:
            await client.close()
        return failures

    def _store(self, file: TextIO, prompt: Prompt, text: str) -> None:
        key = self._key(prompt)
        record = {"format_version": ANSWERS_FORMAT_VERSION, "request": key, "answer": text}
        file.write(f"\n{json.dumps(record)}")  # The break comes first, to end any line that was cut short.
        file.flush()
        os.fsync(file.fileno())
        self._stored[key] = text

    def _key(self, prompt: Prompt) -> str:
        settings = self._settings
        request = (settings.base_url, settings.model, settings.max_tokens, settings.extra_fields, prompt)
        return hashlib.sha256(json.dumps(request).encode()).hexdigest()
