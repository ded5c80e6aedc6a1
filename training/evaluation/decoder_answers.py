"""Greedy answers from a decoder-only model on this machine: a chat model, or one that only continues text."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from useevents.errors import UserError
from useevents.hardware import PRECISIONS, choose_device, choose_precision
from useevents.progress import note
from useevents.training.evaluation.few_shot import Prompt
from useevents.training.evaluation.scoring import in_batches
from useevents.training.models.pretrained import loading, positions

_ANSWER = "\nAnswer:"
_BETWEEN = "\n\n"


class DecoderAnswers:
    def __init__(self, name: str, device: str, max_new_tokens: int) -> None:
        chosen = choose_device(device)
        with loading(name, "decoder-only", "HuggingFaceTB/SmolLM2-135M-Instruct"):
            self._tokenizer: Any = AutoTokenizer.from_pretrained(name, padding_side="left")
            dtype = PRECISIONS[choose_precision("auto", chosen)]
            self._model: Any = AutoModelForCausalLM.from_pretrained(name, dtype=dtype)
        if self._model.config.model_type in ("bart", "mbart", "marian", "pegasus"):
            raise UserError(f"'{name}' is a seq2seq model. Train it, and give its folder without --llm.")
        self._model.to(chosen)
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._max_new_tokens = max_new_tokens
        self._room = (positions(self._model) or 1 << 30) - max_new_tokens

    def answers(self, prompts: Sequence[Prompt], batch_size: int) -> dict[Prompt, str]:
        fitted = {prompt: self._fitted(prompt) for prompt in prompts}
        if shortened := sum(shots < len(prompt.shots) for prompt, (shots, _) in fitted.items()):
            note(f"{shortened:,} prompts have fewer worked examples than asked for, to fit the model.")
        return in_batches(
            "Generating",
            lambda batch: self._generate([fitted[prompt][1] for prompt in batch]),
            sorted(prompts, key=lambda prompt: len(fitted[prompt][1])),
            batch_size,
        )

    def _fitted(self, prompt: Prompt) -> tuple[int, list[int]]:
        """How many of its worked examples fit, and its tokens with those."""
        for count in reversed(range(len(prompt.shots) + 1)):
            if len(tokens := self._encode(prompt._replace(shots=prompt.shots[:count]))) <= self._room:
                return count, tokens
        raise UserError(
            f"A prompt takes {len(tokens):,} tokens, and beside its answer the model reads "
            f"{max(self._room, 0):,}. Lower --budget or --max-new-tokens."
        )

    def _encode(self, prompt: Prompt) -> list[int]:
        if self._tokenizer.chat_template:
            # Not every template has a system turn.
            instructions, first, *rest = prompt.messages
            first["content"] = instructions["content"] + _BETWEEN + first["content"]
            tokens = self._tokenizer.apply_chat_template(
                [first, *rest], add_generation_prompt=True, return_dict=False, enable_thinking=False
            )
        else:
            worked = (f"{text}{_ANSWER} {label}" for text, label in prompt.shots)
            text = _BETWEEN.join([prompt.instructions, *worked, prompt.input + _ANSWER])
            tokens = self._tokenizer(text, split_special_tokens=True, verbose=False).input_ids
        return list(tokens)

    @torch.no_grad()
    def _generate(self, rows: list[list[int]]) -> list[str]:
        batch = self._tokenizer.pad({"input_ids": rows}, return_tensors="pt").to(self._model.device)
        chats = bool(self._tokenizer.chat_template)
        written = self._model.generate(
            **batch,
            max_new_tokens=self._max_new_tokens,
            do_sample=False,
            repetition_penalty=1.0,
            pad_token_id=self._tokenizer.pad_token_id,
            **({} if chats else {"stop_strings": _BETWEEN, "tokenizer": self._tokenizer}),
        )
        texts = self._tokenizer.batch_decode(written[:, batch.input_ids.shape[1] :], skip_special_tokens=True)
        return [text if chats else text.partition(_BETWEEN)[0] for text in texts]
