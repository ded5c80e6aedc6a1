"""Training an adapter on events."""

import hashlib
import random
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from peft.helpers import disable_input_dtype_casting
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.utils.logging import disable_progress_bar, set_verbosity_error

from useevents.events import Event, Record, split_event
from useevents.grounding.small.notation import DESCRIPTIONS, write_answer, write_question
from useevents.grounding.small.swapping import swap_objects
from useevents.hardware import PRECISIONS, choose_device, choose_precision
from useevents.progress import note, progress_bar

_BATCH = 8
_SORTED_TOGETHER = 16 * _BATCH
_RANK = 11  # The most that keeps an adapter for flan-t5-base under 10 MB.
_SCALE = 24
_WARM_UP, _COOL_DOWN = 0.04, 0.7  # Shares of a run.
_STEPS_BETWEEN_SAVES = 25
_MOST_ANSWER_TOKENS = 256
# A wrong decision costs a worker more than a word of prose does, and prose has many right answers.
_OBSERVER_WEIGHT, _DESCRIPTION_WEIGHT = 0.6, 0.25


class Schedule(Record):
    epochs: int
    learning_rate: float
    weight_decay: float = 0
    seed: int = 0


class _Example(NamedTuple):
    question: torch.Tensor
    answer: torch.Tensor
    weights: torch.Tensor


def learn(
    events: Sequence[Event], base: str, start: Path | None, schedule: Schedule, progress_file: Path, out: Path
) -> None:
    """Train the adapter in `start`, or a new one, and write it to `out`.

    A run that is stopped carries on from `progress_file` when it is given the same events again.
    """
    disable_progress_bar()
    set_verbosity_error()
    device = choose_device("auto")
    dtype = PRECISIONS[choose_precision("auto", device)]
    torch.manual_seed(schedule.seed)
    tokenizer = AutoTokenizer.from_pretrained(base, split_special_tokens=True)
    model = _adapted(base, start, dtype).to(device)
    trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    batches = _batches(events, tokenizer, schedule)
    optimizer = torch.optim.Muon(
        trained.values(), weight_decay=schedule.weight_decay, momentum=0.9, adjust_lr_fn="match_rms_adamw"
    )
    run = hashlib.sha256(repr((events, base, schedule)).encode()).hexdigest()
    done = _resume(progress_file, run, model, optimizer)

    with progress_bar() as progress, _deferred_stop() as stop, disable_input_dtype_casting(model):
        bar = progress.add_task("Learning", total=len(batches), completed=done)
        for step in range(done + 1, len(batches) + 1):
            share = step / (len(batches) + 1)
            for group in optimizer.param_groups:
                group["lr"] = schedule.learning_rate * min(share / _WARM_UP, 1, (1 - share) / _COOL_DOWN)
            with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
                loss = _loss(model, batches[step - 1], device)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            progress.advance(bar)
            if stop.is_set() or step % _STEPS_BETWEEN_SAVES == 1:
                state = {"run": run, "step": step, "weights": trained, "optimizer": optimizer.state_dict()}
                torch.save(state, progress_file.with_suffix(".new"))
                progress_file.with_suffix(".new").replace(progress_file)
            if stop.is_set():
                note(f"Stopped at step {step} of {len(batches)}. The same command carries on from there.")
                raise KeyboardInterrupt
    model.to(torch.float16).save_pretrained(out, save_embedding_layers=False)
    (out / "adapter_model.safetensors").chmod((out / "README.md").stat().st_mode)  # It is written private.
    (out / "README.md").unlink()  # peft's empty form for a model card.


def _adapted(base: str, start: Path | None, dtype: torch.dtype) -> Any:
    # On a processor, the fused attention's backward pass is the slower one for texts this short.
    config = AutoConfig.from_pretrained(base)
    if getattr(config, "dense_act_fn", None) == "gelu_new":
        config.dense_act_fn = "gelu_pytorch_tanh"  # The same function, in one operation.
    model = AutoModelForSeq2SeqLM.from_pretrained(
        base, config=config, dtype=dtype, attn_implementation="eager"
    )
    if start:
        return PeftModel.from_pretrained(model, start, is_trainable=True).eval()
    # T5's query weights are an eighth the size of its others, and each change should be in proportion.
    lora = LoraConfig(
        task_type="SEQ_2_SEQ_LM",
        target_modules="all-linear",
        r=_RANK,
        lora_alpha=_SCALE * _RANK,
        alpha_pattern={"q": _SCALE * _RANK // 8},
    )
    return get_peft_model(model, lora).eval()


def _batches(events: Sequence[Event], tokenizer: Any, schedule: Schedule) -> list[list[_Example]]:
    """Each pass sees an event the other way round, since which object is primary tells nothing."""
    rng = random.Random(schedule.seed)
    batches = []
    for epoch in range(schedule.epochs):
        turned = (swap_objects(event) if (epoch + n) % 2 else event for n, event in enumerate(events))
        examples = [_example(event, tokenizer) for event in turned]
        rng.shuffle(examples)
        for first in range(0, len(examples), _SORTED_TOGETHER):
            examples[first : first + _SORTED_TOGETHER] = sorted(
                examples[first : first + _SORTED_TOGETHER], key=lambda e: len(e.question) + 2 * len(e.answer)
            )
        this_pass = [examples[first : first + _BATCH] for first in range(0, len(examples), _BATCH)]
        batches += rng.sample(this_pass, len(this_pass))
    return batches


def _example(event: Event, tokenizer: Any) -> _Example:
    narration, grounding = split_event(event)
    text = write_answer(narration, grounding)
    answer = tokenizer(text, return_offsets_mapping=True, truncation=True, max_length=_MOST_ANSWER_TOKENS)
    decisions, descriptions = text.index("|"), text.find(DESCRIPTIONS) + 1 or len(text)
    weights = [
        _OBSERVER_WEIGHT if 0 < end <= decisions else _DESCRIPTION_WEIGHT if end > descriptions else 1.0
        for _, end in answer.offset_mapping
    ]
    question = tokenizer(write_question(narration)).input_ids
    return _Example(torch.tensor(question), torch.tensor(answer.input_ids), torch.tensor(weights))


def _loss(model: Any, batch: list[_Example], device: torch.device) -> torch.Tensor:
    questions, answers, weights = (
        pad_sequence(list(part), batch_first=True).to(device) for part in zip(*batch, strict=True)
    )
    lengths = torch.tensor([len(example.question) for example in batch], device=device)
    logits = model(
        input_ids=questions,
        attention_mask=torch.arange(questions.shape[1], device=device) < lengths[:, None],
        decoder_input_ids=model.prepare_decoder_input_ids_from_labels(answers),
        use_cache=False,
    ).logits
    real = weights > 0
    losses = torch.nn.functional.cross_entropy(logits[real], answers[real], reduction="none")
    return (losses * weights[real]).sum() / weights.sum()


def _resume(progress_file: Path, run: str, model: Any, optimizer: torch.optim.Optimizer) -> int:
    """The steps that are done."""
    state = torch.load(progress_file, map_location="cpu") if progress_file.exists() else {}
    if state.get("run") != run:
        return 0
    model.load_state_dict(state["weights"], strict=False)
    optimizer.load_state_dict(state["optimizer"])
    note(f"Carrying on from step {state['step']}.")
    return int(state["step"])


@contextmanager
def _deferred_stop() -> Iterator[threading.Event]:
    """Ctrl-C and a scheduler's SIGTERM wait for the step to end, so that it can be saved."""
    stop = threading.Event()
    before = {each: signal.signal(each, lambda *_: stop.set()) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
