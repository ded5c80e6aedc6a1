"""The tokens that the tasks add to a model's vocabulary, and counting tokens without loading a model."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from tokenizers import AddedToken, Tokenizer
from tokenizers.pre_tokenizers import ByteLevel

from useevents.errors import UserError
from useevents.training.tasks.catalogue import DEFAULT_MODEL
from useevents.world.vocabulary import ADD, DEL, EDGES, NO_MUTATION

ADDED_TOKENS = (*(f" {edge}" for edge in EDGES), ADD, DEL, NO_MUTATION)
"""An edge includes the space before it, which would otherwise cost a token of its own in every triple."""

CountTokens = Callable[[str], int]
"""The number of tokens in one line, without the tokens that mark the start and end of a sequence."""


def added_tokens(*, line_break: bool) -> list[AddedToken]:
    """For a tokenizer's `add_tokens`. They are not special, so decoding keeps them.

    With a line break of its own, and a tokenizer that puts a space before each text, every line starts as a
    word in a sentence does. Otherwise BART reads "wizard" as "w" and "izard" at the start of a triple, and
    must learn that this is the " wizard" of the action.
    """
    tokens = (*ADDED_TOKENS, "\n") if line_break else ADDED_TOKENS
    return [AddedToken(token, normalized=False, special=False) for token in tokens]


def load_tokenizer(model: str = DEFAULT_MODEL) -> Tokenizer:
    """The tokenizer of a model folder or Hugging Face name, with the added tokens."""
    tokenizer = Tokenizer.from_file(str(_tokenizer_file(model)))
    if tokenizer.token_to_id(NO_MUTATION) is None:  # A trained model's is as it was in training.
        tokenizer.add_tokens(added_tokens(line_break=True))
        if isinstance(tokenizer.pre_tokenizer, ByteLevel):
            tokenizer.pre_tokenizer.add_prefix_space = True
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # A worker's "</s>" is text.
    return tokenizer


def token_counter(tokenizer: Tokenizer) -> CountTokens:
    """Counts with a cache, since lines recur. For a transformers tokenizer, pass its `backend_tokenizer`."""

    @lru_cache(maxsize=1 << 18)
    def count_tokens(line: str) -> int:
        return len(tokenizer.encode(line, add_special_tokens=False))

    return count_tokens


def _cached_file(model: str) -> Path | None:
    """By the cache's documented layout. The Hub's own look-up takes a third of a second to import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}")
    if not (main := folder / "refs" / "main").is_file():
        return None
    file = folder / "snapshots" / main.read_text("utf-8").strip() / "tokenizer.json"
    return file if file.is_file() else None


def _tokenizer_file(model: str) -> Path:
    if Path(model).is_dir():
        if not (Path(model) / "tokenizer.json").is_file():
            raise UserError(f"{model} has no tokenizer.json. Name a model's folder or Hugging Face name.")
        return Path(model) / "tokenizer.json"
    try:
        if cached := _cached_file(model):
            return cached
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(model, "tokenizer.json"))
    except (OSError, ValueError) as error:
        raise UserError(
            f"Could not get tokenizer.json for '{model}' ({type(error).__name__}). "
            "Check the name and your connection, or name a model's folder."
        ) from None
