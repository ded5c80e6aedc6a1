"""Examples a second through `train`, and through Seq2SeqTrainer with its defaults and with its best flags.

    python benchmarks/training.py [--examples N] [--held-out N] [--budget N] [--baselines NAME...]

Each trains bart-base on the same batches of eight recipe I examples, in a process of its own, at the same
learning rate. The clock runs from the end of the first step, which allocates the optimiser's state, to the
end of the last. Each model then scores the same held-out labels. Every baseline but `defaults` has the
dropout and precision of `train`.
"""

import argparse
import json
import math
import multiprocessing
import os
import platform
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)

from useevents.hardware import choose_device, has_bf16
from useevents.progress import note
from useevents.training.models.batches import Schedule
from useevents.training.models.losses import Pair, TokenLosses
from useevents.training.models.pretrained import positions
from useevents.training.models.run_record import TrainSettings
from useevents.training.models.trainer import train
from useevents.training.models.world_model import WorldModel
from useevents.training.tasks.catalogue import DEFAULT_BUDGET, DEFAULT_MODEL
from useevents.training.tasks.folder import Reference, TaskFolder
from useevents.training.tasks.tokens import load_tokenizer, token_counter

LIGHT = Path(__file__).resolve().parents[2] / "shared" / "light"
BATCH_SIZE = TrainSettings(recipe="I").batch_size
BASELINES = ("defaults", "best_flags", "length_grouping")
Texts = list[tuple[str, str]]


def ours(tasks: Path, settings: TrainSettings, held_out: Texts, scratch: Path) -> dict[str, float]:
    cost = costs(lambda: train(TaskFolder(tasks), settings, scratch / "model"))
    return cost | loss_of(WorldModel(scratch / "model").score(held_out))


def stock(name: str, examples: Texts, held_out: Texts, scratch: Path, baseline: str) -> dict[str, float]:
    flags = flags_of(baseline)
    dropout = {"attention_dropout": 0.0, "activation_dropout": 0.0} if flags else {}
    model = AutoModelForSeq2SeqLM.from_pretrained(name, **dropout)
    tokenizer = AutoTokenizer.from_pretrained(name, truncation_side="left")

    def encoded(texts: Texts) -> list[Any]:
        return [
            tokenizer(text, text_target=label, truncation=True, max_length=positions(model))
            for text, label in texts
        ]

    rows = encoded(examples)
    trainer = Seq2SeqTrainer(
        model=model,
        args=Seq2SeqTrainingArguments(
            str(scratch),
            num_train_epochs=1,
            save_strategy="no",
            train_sampling_strategy="sequential",
            **flags,
        ),
        train_dataset=grouped_by_length(rows) if baseline == "length_grouping" else rows,
        data_collator=DataCollatorForSeq2Seq(tokenizer, model),
    )
    cost = costs(trainer.train)
    pairs = [Pair(row.input_ids, row.labels) for row in encoded(held_out)]
    return cost | loss_of(TokenLosses(model.eval()).score(pairs))


def flags_of(baseline: str) -> dict[str, Any]:
    if baseline == "defaults":
        return {}
    device = choose_device("auto")
    flags = {"bf16": has_bf16(device), "use_cpu": device.type == "cpu", "optim": "adamw_torch_fused"}
    if baseline == "length_grouping":
        return flags
    # One example at a time has no padding at all, which on a CPU beats length grouping.
    return flags | {"per_device_train_batch_size": 1, "gradient_accumulation_steps": BATCH_SIZE}


def grouped_by_length(rows: list[Any]) -> list[Any]:
    """What length grouping gives on a full data set. On so few examples, the flag itself would do nothing."""
    ordered = sorted(rows[BATCH_SIZE:], key=lambda row: len(row.input_ids))
    batches = [ordered[start : start + BATCH_SIZE] for start in range(0, len(ordered), BATCH_SIZE)]
    random.Random(0).shuffle(batches)
    return [*rows[:BATCH_SIZE], *(row for batch in batches for row in batch)]


def costs(run: Callable[[], object]) -> dict[str, float]:
    ends: list[tuple[float, float]] = []
    register_optimizer_step_post_hook(lambda *_: ends.append((time.perf_counter(), time.process_time())))
    run()
    seconds, cpu_seconds = (last - first for first, last in zip(ends[0], ends[-1], strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"seconds": seconds, "cpu_seconds": cpu_seconds, "peak_gb": peak / 1e9}


def loss_of(scores: list[tuple[float, int]]) -> dict[str, float]:
    """For each label, not each token, since the added tokens split the same label differently."""
    return {"held_out_loss": sum(loss for loss, _ in scores) / len(scores)}


def build_tasks(output: Path) -> Path:
    files = sorted(LIGHT.glob("environment_*.json"))
    if not files:
        note(f"{LIGHT} is absent, so the examples come from the starter set.")
    light = [part for file in files for part in ("--light", str(file))]
    build = [
        sys.executable,
        "-m",
        "useevents",
        "tasks",
        "build",
        *light,
        "--examples",
        "5000",
        "-o",
        str(output),
    ]
    subprocess.run(build, check=True, stdout=sys.stderr)
    return output


def texts_of(tasks: Path, settings: TrainSettings, held_out: int) -> tuple[Texts, Texts]:
    """The examples that `train` will draw, and held-out ones."""
    folder = TaskFolder(tasks)
    schedule = Schedule(folder, settings)
    count_tokens = token_counter(load_tokenizer(settings.model))

    def text(epoch: int, reference: Reference) -> tuple[str, str]:
        budget = settings.budget or DEFAULT_BUDGET
        example = folder.render(
            reference, schedule.recipe, epoch=epoch, budget=budget, count_tokens=count_tokens
        )
        return example.input, example.label

    return (
        [text(*drawn) for step in range(schedule.steps) for drawn in schedule.batch(step)],
        [text(0, reference) for reference in folder.plan("valid", schedule.recipe)[:held_out]],
    )


def in_own_process(function: Any, *arguments: Any) -> dict[str, Any]:
    """So that memory is measured apart, and the allocator settings of one do not reach the others."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        figures: dict[str, Any] = pool.submit(function, *arguments).result()
    return figures


def machine() -> dict[str, Any]:
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    return {
        "processor": named[1] if named else platform.processor(),
        "instructions": torch.backends.cpu.get_cpu_capability(),
        "bf16": has_bf16(torch.device("cpu")),
        "threads": torch.get_num_threads(),
        "load_average": os.getloadavg()[1],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--examples", type=int, default=40, help="those timed, in whole batches")
    parser.add_argument("--held-out", type=int, default=8)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--budget", type=int, default=384, help="at 1024 the stock defaults need 17 GB")
    parser.add_argument("--tasks", type=Path, help="default: built from ../shared/light")
    parser.add_argument("--baselines", nargs="+", choices=BASELINES, default=BASELINES[:2])
    options = parser.parse_args()
    steps = math.ceil(options.examples / BATCH_SIZE)
    timed = steps * BATCH_SIZE
    settings = TrainSettings(
        recipe="I", model=options.model, max_steps=1 + steps, budget=options.budget, validation_examples=1
    )
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        tasks = options.tasks or build_tasks(scratch / "tasks")
        examples, held_out = texts_of(tasks, settings, options.held_out)
        runs = {"train": in_own_process(ours, tasks, settings, held_out, scratch)}
        for name in options.baselines:
            runs[name] = in_own_process(stock, settings.model, examples, held_out, scratch, name)
    for name, run in runs.items():
        run["examples_per_second"] = timed / run["seconds"]
        if name != "train":
            run["ratio"] = run["seconds"] / runs["train"]["seconds"]
            run["cpu_ratio"] = run["cpu_seconds"] / runs["train"]["cpu_seconds"]
    summary = {
        "ratio": runs[options.baselines[0]]["ratio"],
        "examples": timed,
        "budget": options.budget,
        **machine(),
    }
    print(json.dumps(summary | runs))


if __name__ == "__main__":
    main()
