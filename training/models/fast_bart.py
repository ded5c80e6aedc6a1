"""BART's greedy decoding through CTranslate2, in fp32: the same weights and text, sooner on a CPU."""

import tempfile
from collections.abc import Sequence
from typing import Any

import ctranslate2
import torch
from ctranslate2.converters import TransformersConverter

from useevents.errors import UserError


class _Loaded(TransformersConverter):  # type: ignore[misc]
    """Converts the weights in memory, which a run that is still training may since have replaced on disk."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__(model.name_or_path)
        self._model, self._tokenizer = model, tokenizer

    def load_model(self, *_: Any, **__: Any) -> Any:
        self._model.config.normalize_before = False  # The converter reads it, and newer configs lack it.
        self._model.config.normalize_embedding = True
        return self._model

    def load_tokenizer(self, *_: Any, **__: Any) -> Any:
        return self._tokenizer


def can_convert(model: Any, tokenizer: Any) -> bool:
    config = model.config
    is_plain_bart = (config.model_type, getattr(config, "activation_function", "")) == ("bart", "gelu")
    return (
        is_plain_bart
        and model.device.type == "cpu"
        and config.vocab_size == len(tokenizer)
        and config.encoder_attention_heads == config.decoder_attention_heads
    )


class FastBart:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        start = model.generation_config.forced_bos_token_id
        self._opening = [] if start is None else tokenizer.convert_ids_to_tokens([start])
        with tempfile.TemporaryDirectory() as folder:
            try:
                _Loaded(model, tokenizer).convert(f"{folder}/model")
            except OSError as error:
                raise UserError(
                    f"Could not write a copy of the model in {tempfile.gettempdir()} ({error.strerror}). "
                    "Free some space there, or set TMPDIR."
                ) from None
            self._translator = ctranslate2.Translator(
                f"{folder}/model", compute_type="float32", intra_threads=torch.get_num_threads()
            )

    def generate(self, rows: Sequence[list[int]], most_tokens: int) -> list[list[int]]:
        results = self._translator.translate_batch(
            [self._tokenizer.convert_ids_to_tokens(row) for row in rows],
            target_prefix=[self._opening] * len(rows),
            beam_size=1,
            max_input_length=0,
            min_decoding_length=0,
            max_decoding_length=most_tokens,
            return_end_token=True,
        )
        return [self._tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]
