"""Loading a Hugging Face seq2seq model, and readying it for the tasks."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig
from transformers.utils import logging

from useevents.errors import UserError
from useevents.training.models.run_record import MAX_NEW_TOKENS
from useevents.training.tasks.catalogue import DEFAULT_BUDGET, DEFAULT_MODEL
from useevents.training.tasks.tokens import added_tokens


def load_pretrained(name: str, **tokenizer_options: bool) -> tuple[Any, Any]:
    """The model, in fp32, and its tokenizer, to which a worker's "</s>" is text."""
    with loading(name, "seq2seq", DEFAULT_MODEL):
        model = AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32)
        return model, AutoTokenizer.from_pretrained(name, split_special_tokens=True, **tokenizer_options)


@contextmanager
def loading(name: str, kind: str, example: str) -> Iterator[None]:
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        reason = str(error).strip().splitlines()[0][:160]
        raise UserError(
            f"Could not load '{name}' as a {kind} model ({reason}). "
            f"Give a Hugging Face name such as {example}, or a model's folder."
        ) from None


def load_base_model(name: str, spaced_lines: bool = True) -> tuple[Any, Any]:
    """A model ready to fine-tune."""
    model, tokenizer = load_pretrained(name, add_prefix_space=True) if spaced_lines else load_pretrained(name)
    _add_tokens(model, tokenizer, spaced_lines)
    if model.config.model_type == "bart":
        _drop_out_residuals_only(model)
    # bart-base ships settings for summaries. One, never to repeat three tokens, forbids valid updates.
    starts_with_marker = tokenizer(text_target="").input_ids[0] == tokenizer.bos_token_id
    model.generation_config = GenerationConfig(
        decoder_start_token_id=model.generation_config.decoder_start_token_id,
        forced_bos_token_id=tokenizer.bos_token_id if starts_with_marker else None,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
        max_length=min(MAX_NEW_TOKENS, positions(model) or MAX_NEW_TOKENS),
    )
    return model, tokenizer


def positions(model: Any) -> int | None:
    """The longest sequence that the model can read, if it has a limit."""
    return getattr(model.config, "max_position_embeddings", None)


def checked_budget(model: Any, budget: int | None) -> int:
    limit = positions(model)
    if budget and limit and budget > limit:
        raise UserError(f"The budget is {budget} tokens, and this model reads {limit}. Lower --budget.")
    return budget or min(DEFAULT_BUDGET, limit or DEFAULT_BUDGET)


def _add_tokens(model: Any, tokenizer: Any, spaced_lines: bool) -> None:
    """Each new token starts as the mean of its plain words: IS_INSIDE as "is inside"."""
    # T5 has no line break, and updates need one.
    tokens = added_tokens(line_break=spaced_lines or "\n" not in tokenizer.decode(tokenizer.encode("a\nb")))
    known = tokenizer.get_vocab()
    words = {
        token.content: tokenizer.encode(
            token.content.lower().replace("_", " ").replace("\n", ";"), add_special_tokens=False
        )
        for token in tokens
        if token.content not in known
    }
    tokenizer.add_tokens(tokens)
    if len(tokenizer) > model.get_input_embeddings().num_embeddings:
        _grow(model, len(tokenizer))
    with torch.no_grad():
        for table in (model.get_input_embeddings().weight, model.get_output_embeddings().weight):
            for token, pieces in words.items():
                table[tokenizer.convert_tokens_to_ids(token)] = table[pieces].mean(0)


def _grow(model: Any, size: int) -> None:
    """Every T5 is configured as tied, so resizing would replace Flan-T5's own head by the input table."""
    head = model.get_output_embeddings()
    weights, is_own = head.weight, head.weight is not model.get_input_embeddings().weight
    model.resize_token_embeddings(size, mean_resizing=False)
    head = model.get_output_embeddings()
    if is_own and head.weight is model.get_input_embeddings().weight:
        head.weight = torch.nn.Parameter(torch.zeros_like(head.weight))
        head.weight.data[: len(weights)] = weights


def _drop_out_residuals_only(model: Any) -> None:
    """Dropout inside attention rules out the fused kernel on a CPU, and that of activations is costly too."""
    model.config.attention_dropout = model.config.activation_dropout = 0.0
    for stack in (model.get_encoder(), model.get_decoder()):
        for layer in stack.layers:
            layer.activation_dropout = layer.self_attn.dropout = 0.0
    for layer in model.get_decoder().layers:
        layer.encoder_attn.dropout = 0.0
