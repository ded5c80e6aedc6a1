"""Seconds to answer through WorldModel, and through transformers' own `generate`, both greedy and in fp32.

    python benchmarks/generation.py [--model FOLDER] [--turns N] [--examples N] [--budget N]

A turn of play is a narration and an update. The baseline writes them one after the other, and again as one
batch, and its better time counts. Evaluation answers held-out examples in batches of 16, in the same order
for both. Inputs have the model's own budget, as in `play` and `evaluate`. Without --model, bart-base is first
trained a little, so that its answers have the tasks' form and length. Loading is timed apart. `ratio` is for
a turn of play.
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.training import build_tasks, in_own_process, machine
from useevents.training.models.run_record import TrainSettings, read_record
from useevents.training.models.trainer import train
from useevents.training.models.world_model import WorldModel
from useevents.training.tasks.folder import Reference, TaskFolder
from useevents.training.tasks.recipes import RECIPES
from useevents.training.tasks.tokens import load_tokenizer, token_counter

BATCH_SIZE = 16
MAX_NEW_TOKENS = 64
Batches = dict[str, list[list[str]]]
Generate = Callable[[list[str]], list[str]]


def ours(folder: Path) -> Generate:
    model = WorldModel(folder, "cpu")
    return lambda inputs: model.generate(inputs, max_new_tokens=MAX_NEW_TOKENS)


def stock(folder: Path) -> Generate:
    model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)

    def generate(inputs: list[str]) -> list[str]:
        batch = tokenizer(inputs, padding=True, return_tensors="pt")
        answers = model.generate(**batch, max_length=MAX_NEW_TOKENS + 1)
        texts = tokenizer.batch_decode(answers, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return [text.strip() for text in texts]

    return generate


def timed(load: Callable[[Path], Generate], folder: Path, work: Batches) -> dict[str, Any]:
    started = time.perf_counter()
    generate = load(folder)
    generate(work["play"][0])
    figures: dict[str, Any] = {"loading_seconds": time.perf_counter() - started, "answers": {}}
    for name, batches in work.items():
        started = time.perf_counter()
        figures["answers"][name] = [answer for batch in batches for answer in generate(batch)]
        figures[f"{name}_seconds"] = time.perf_counter() - started
    return figures


def trained(tasks: Path, folder: Path) -> dict[str, Any]:
    settings = TrainSettings(recipe="F", max_steps=30, budget=96, learning_rate=2e-4, validation_examples=8)
    return train(TaskFolder(tasks), settings, folder).model_dump()


def work_of(tasks: TaskFolder, model: Path, turns: int, examples: int, budget: int) -> Batches:
    recipe, count_tokens = RECIPES["F"], token_counter(load_tokenizer(str(model)))
    fit: dict[str, Any] = {"budget": budget, "count_tokens": count_tokens}
    played = [
        [tasks.render(Reference("test", task, at), recipe, graph=True, **fit).input for at in range(turns)]
        for task in ("SelfPlayActionsNarration", "SelfPlayActions")
    ]
    held_out = [tasks.render(reference, recipe, **fit) for reference in tasks.plan("test", recipe)[:examples]]
    inputs = [example.input for example in sorted(held_out, key=lambda example: len(example.label))]
    return {
        "play": [list(turn) for turn in zip(*played, strict=True)],
        "evaluation": [inputs[start : start + BATCH_SIZE] for start in range(0, len(inputs), BATCH_SIZE)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", type=Path, help="a folder that `train` wrote")
    parser.add_argument("--tasks", type=Path, help="default: built from ../shared/light")
    parser.add_argument("--turns", type=int, default=24)
    parser.add_argument("--examples", type=int, default=96)
    parser.add_argument("--budget", type=int, help="default: the model's own")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tasks = options.tasks or build_tasks(Path(scratch) / "tasks")
        model = options.model or Path(scratch) / "model"
        if not options.model:
            in_own_process(trained, tasks, model)
        budget = options.budget or read_record(model).budget
        work = work_of(TaskFolder(tasks), model, options.turns, options.examples, budget)
        product = in_own_process(timed, ours, model, work)
        apart = [[text] for turn in work["play"] for text in turn]
        baseline = in_own_process(timed, stock, model, work | {"play_apart": apart})
    written, wanted = product.pop("answers"), baseline.pop("answers")
    pairs = [pair for name in work for pair in zip(written[name], wanted[name], strict=True)]
    summary = {
        "ratio": min(baseline["play_seconds"], baseline["play_apart_seconds"]) / product["play_seconds"],
        "evaluation_ratio": baseline["evaluation_seconds"] / product["evaluation_seconds"],
        "answers": len(pairs),
        "same_answers": sum(first == second for first, second in pairs),
        "words_an_answer": sum(len(first.split()) for first, _ in pairs) / len(pairs),
        "turns": options.turns,
        "budget": budget,
    }
    print(json.dumps(summary | machine() | {"ours": product, "stock": baseline}))


if __name__ == "__main__":
    main()
