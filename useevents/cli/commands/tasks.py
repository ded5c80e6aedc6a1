"""The commands that build the paper's twenty tasks and show what is in them."""

import json
from pathlib import Path
from typing import get_args

import click

from useevents.cli.group import ANY_PATH, EXISTING_FOLDER, EXISTING_PATH, cli
from useevents.cli.tables import print_lines
from useevents.progress import note, working
from useevents.training.tasks.catalogue import DEFAULT_BUDGET, DEFAULT_MODEL, SPLITS, BuiltIn, Split

_split_option = click.option(
    "--split", type=click.Choice(SPLITS, case_sensitive=False), default="train", show_default=True
)
_tokenizer_option = click.option(
    "--tokenizer",
    default=DEFAULT_MODEL,
    show_default=True,
    metavar="MODEL",
    help="The model, as a folder or Hugging Face name, whose tokens are counted.",
)


@cli.group()
def tasks() -> None:
    """Build the paper's twenty tasks, and look at them."""


@tasks.command()
@click.option("--events", type=EXISTING_PATH, help="A dataset folder, or one file of clean events.")
@click.option(
    "--rooms",
    "--light",
    "light",
    type=EXISTING_PATH,
    multiple=True,
    help="A table of rooms; or a LIGHT world, environment or dialogue file, or a folder of them. Repeatable.",
)
@click.option(
    "--built-in-rooms",
    type=click.Choice(get_args(BuiltIn), case_sensitive=False),
    help="Add these model-written rooms.  [default: none, or without --rooms those that suit the events]",
)
@click.option("-o", "--output", type=ANY_PATH, required=True, help="The task folder to write.")
@click.option(
    "--examples",
    type=int,
    help="Training examples.  [default: 500 a training room, up to the paper's 264,333]",
)
@click.option("--seed", default=0, show_default=True, help="Decides the held-out rooms and the playthroughs.")
@working("Building tasks")
def build(
    events: Path | None,
    light: tuple[Path, ...],
    built_in_rooms: BuiltIn | None,
    output: Path,
    examples: int | None,
    seed: int,
) -> None:
    """Build examples of all twenty tasks.

    A model-written starter set stands in for --events and --rooms when they are not given.
    """
    from useevents.training.tasks.building import build_tasks

    build_tasks(
        output, events=events, light=light, built_in_rooms=built_in_rooms, examples=examples, seed=seed
    )
    note(f"Wrote {output}. Look at it with 'useevents tasks stats' or 'useevents tasks render'.")


@tasks.command()
@click.argument("folder", metavar="TASKS", type=EXISTING_FOLDER)
@_split_option
@click.option("--recipe", default="I", show_default=True, help="A to I, as in the paper's Table 3.")
@click.option("--limit", type=click.IntRange(min=0), help="Stop after this many examples.")
@click.option("--task", "only", multiple=True, help="Show only this task. Repeat it for more.")
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    default=DEFAULT_BUDGET,
    show_default=True,
    help="The most tokens in an input.",
)
@click.option("--graph/--no-graph", default=None, help="Always or never give the graph, whatever the recipe.")
@click.option(
    "--seed", default=0, show_default=True, help="With --epoch, decides order and dropout in train."
)
@click.option("--epoch", type=click.IntRange(min=0), default=0, show_default=True)
@_tokenizer_option
def render(
    folder: Path,
    split: Split,
    recipe: str,
    limit: int | None,
    only: tuple[str, ...],
    budget: int,
    graph: bool | None,
    seed: int,
    epoch: int,
    tokenizer: str,
) -> None:
    """Print examples as JSON lines, exactly as a model gets them."""
    from useevents.errors import UserError
    from useevents.training.tasks.folder import Reference, TaskFolder
    from useevents.training.tasks.recipes import recipe_named
    from useevents.training.tasks.tokens import load_tokenizer, token_counter

    chosen, examples = recipe_named(recipe), TaskFolder(folder)
    for task in only:
        if task not in chosen.tasks:
            raise UserError(f"Recipe {chosen.name} has no task '{task}'. It has {', '.join(chosen.tasks)}.")
    plan = examples.plan(split, chosen, seed=seed, epoch=epoch)
    count_tokens = token_counter(load_tokenizer(tokenizer))

    def line(reference: Reference) -> str:
        example = examples.render(
            reference, chosen, seed=seed, epoch=epoch, budget=budget, count_tokens=count_tokens, graph=graph
        )
        shown = {"task": example.task, "input": example.input, "label": example.label}
        return json.dumps({"id": examples.id_of(reference), **shown})

    wanted = [reference for reference in plan if not only or reference.task in only][:limit]
    print_lines(map(line, wanted), "Rendering", len(wanted))


@tasks.command()
@click.argument("folder", metavar="TASKS", type=EXISTING_FOLDER)
@_split_option
@click.option("--json", "as_json", is_flag=True, help="Print the rows as JSON.")
@_tokenizer_option
def stats(folder: Path, split: Split, as_json: bool, tokenizer: str) -> None:
    """Print the paper's Table 2 for a task folder.

    Inputs are counted whole: with the graph, and before dropout or a token budget.
    """
    from useevents.training.tasks.folder import TaskFolder
    from useevents.training.tasks.stats import task_stats
    from useevents.training.tasks.tokens import load_tokenizer

    with working("Counting tokens"):
        rows = task_stats(TaskFolder(folder), split, load_tokenizer(tokenizer))
    if as_json:
        click.echo(json.dumps([row._asdict() for row in rows]))
        return
    layout = "{:<25}{:<7}{:>11}{:>13}{:>15}{:>19}{:>12}"
    headings = ("Av. Length", "Tokens", "Unique Tokens", "Unique Utterances", "Utterances")
    click.echo(layout.format("Task", "", *headings))
    for task, side, average, *counts in rows:
        figures = [f"{average:,.1f}", *(f"{count:,}" for count in counts)]
        click.echo(layout.format(task if side == "input" else "", side, *figures))
