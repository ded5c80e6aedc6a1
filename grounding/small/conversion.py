"""Merging an adapter into its base model, in 8 bits, for CTranslate2."""

import tempfile
from pathlib import Path
from typing import Any

import ctranslate2
import torch
from ctranslate2.converters import TransformersConverter
from peft import PeftModel


class _Merging(TransformersConverter):  # type: ignore[misc]
    def __init__(self, base: str, adapter: Path) -> None:
        super().__init__(base)
        self._adapter = adapter

    def load_model(self, model_class: Any, model_name_or_path: str, **kwargs: Any) -> Any:
        base = super().load_model(model_class, model_name_or_path, **kwargs)
        # flan-t5's embeddings are not tied, though transformers says that they are, and peft would warn.
        base.config.tie_word_embeddings = False
        return PeftModel.from_pretrained(base, self._adapter, torch_device="cpu").merge_and_unload()


def load_translator(base: str, adapter: Path) -> Any:
    """It stays on the processor, where a draft is quick and the GPU is left to training."""
    with tempfile.TemporaryDirectory() as folder:
        _Merging(base, adapter).convert(f"{folder}/model", quantization="int8")
        # One step of decoding is too small to share, so each core takes drafts of its own.
        cores = min(torch.get_num_threads(), 4)
        return ctranslate2.Translator(f"{folder}/model", inter_threads=cores, intra_threads=1)
