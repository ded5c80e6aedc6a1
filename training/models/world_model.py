"""A trained checkpoint, ready to score and generate.

model = WorldModel("model")
text = render_input(scene, named, prompt, graph=False, budget=model.budget, count_tokens=model.count_tokens)
(narration,) = model.generate([text])
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from transformers import LogitsProcessor, LogitsProcessorList

from useevents.errors import UserError
from useevents.hardware import choose_device
from useevents.training.models.greedy_bart import GreedyBart
from useevents.training.models.losses import TokenLosses, encode, input_ids
from useevents.training.models.packed_bart import packs
from useevents.training.models.pretrained import load_pretrained, positions
from useevents.training.models.run_record import MAX_NEW_TOKENS, read_record
from useevents.training.tasks.recipes import recipe_named
from useevents.training.tasks.tokens import token_counter


class WorldModel:
    """It runs in fp32 and decodes greedily, so that an answer does not depend on the rest of its batch."""

    def __init__(self, path: str | Path, device: str = "auto") -> None:
        self.record = read_record(Path(path))
        if self.record.best is None:
            raise UserError(f"{path} holds no model yet. Run its 'useevents train' command again to finish.")
        self.recipe = recipe_named(self.record.settings.recipe)
        self.budget = self.record.budget
        """The most input tokens that it was trained on."""
        self.model, self.tokenizer = load_pretrained(str(path))
        self.model.to(choose_device(device)).eval()
        self.count_tokens = token_counter(self.tokenizer.backend_tokenizer)
        added = list(self.tokenizer.added_tokens_decoder)
        self._greedy = GreedyBart(self.model, added) if packs(self.model) else None

    def generate(
        self,
        inputs: Sequence[str],
        *,
        max_new_tokens: int = MAX_NEW_TOKENS,
        logits_processor: LogitsProcessor | None = None,
    ) -> list[str]:
        """An answer for each input, as one batch. Row i of what a logits processor sees is input i.

        Each row opens with the decoder's start token and, for BART, a forced <s>.
        """
        if logits_processor is None:
            return self.texts(self.generate_tokens(inputs, max_new_tokens=max_new_tokens))
        return self.texts(self._stock(inputs, max_new_tokens, [logits_processor]))

    def generate_tokens(self, inputs: Sequence[str], *, max_new_tokens: int) -> list[list[int]]:
        """Each answer from after the decoder's start token up to its end token, if it came to one."""
        if not self._greedy:
            return self._stock(inputs, max_new_tokens, [])
        rows = [input_ids(self.tokenizer, text) for text in inputs]
        return self._greedy.generate(rows, self._longest(max_new_tokens))

    def texts(self, rows: Sequence[list[int]]) -> list[str]:
        decode = partial(self.tokenizer.decode, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return [decode(row).strip() for row in rows]

    def _stock(self, inputs: Sequence[str], most: int, processors: list[LogitsProcessor]) -> list[list[int]]:
        rows = [input_ids(self.tokenizer, text) for text in inputs]
        batch = self.tokenizer.pad({"input_ids": rows}, return_tensors="pt").to(self.model.device)
        answers = self.model.generate(
            **batch, max_length=self._longest(most) + 1, logits_processor=LogitsProcessorList(processors)
        )
        end = self.tokenizer.eos_token_id
        return [row[: row.index(end) + 1] if end in row else row for row in answers[:, 1:].tolist()]

    def _longest(self, max_new_tokens: int) -> int:
        return min(max_new_tokens, (positions(self.model) or max_new_tokens + 1) - 1)

    def score(self, examples: Sequence[tuple[str, str]]) -> list[tuple[float, int]]:
        """For each input and label, the label's summed loss and its number of tokens."""
        pairs = [encode(self.tokenizer, text, label, positions(self.model)) for text, label in examples]
        return TokenLosses(self.model).score(pairs)
