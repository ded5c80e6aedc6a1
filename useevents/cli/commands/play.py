"""`play`: a trained model as the game engine, in the terminal."""

import json
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from useevents.cli.group import EXISTING_FILE, EXISTING_FOLDER, cli
from useevents.errors import UserError
from useevents.events import MAX_PHRASE, one_line
from useevents.progress import note, working

if TYPE_CHECKING:
    from useevents.training.play.game import Turn
    from useevents.training.play.rooms import Room
    from useevents.training.tasks.catalogue import BuiltIn

COMMANDS = "/look shows the room, /state its graph, /graph gives or withholds the graph, /quit ends."


@cli.command()
@click.argument("model", type=EXISTING_FOLDER)
@click.option("--room", help="A name or number.  [default: asks, or with piped input the first]")
@click.option("--character", help="A name or number, in that room.")
@click.option("--list", "only_list", is_flag=True, help="List the rooms and their characters.")
@click.option("--light", type=EXISTING_FILE, help="Take the rooms from a LIGHT file or a table.")
@click.option("--tasks", type=EXISTING_FOLDER, help="Take the test rooms of a task folder.")
@click.option(
    "--graph/--no-graph",
    default=None,
    help="Give the model the graph.  [default: if it was trained with any]",
)
@click.option("--unconstrained", is_flag=True, help="Let the model write updates that may not parse.")
@click.option("--seed", default=0, show_default=True, help="Decides the engine's hits and thefts.")
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda", "mps"], False), default="auto")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each turn.")
def play(model: Path, graph: bool | None, only_list: bool, as_json: bool, **options: Any) -> None:
    """Type any action, and read what MODEL makes of it.

    Each turn shows the narration, the predicted graph update and, where the engine knows the action, the true
    one. Piped input has one action a line.
    """
    from useevents.cli.tables import print_table
    from useevents.training.play.checkpoints import ActionTooLong, Checkpoint
    from useevents.training.play.game import Game, view_of
    from useevents.world import triples

    checkpoint = Checkpoint(model)
    rooms = _rooms(options["light"], options["tasks"], checkpoint.record.starter_rooms)
    if only_list:
        rows = ((number, room.name, ", ".join(room.characters)) for number, room in enumerate(rooms, 1))
        print_table(["", "room", "characters"], rows)
        return
    room = rooms[_choose([room.name for room in rooms], options["room"], "room")]
    game = Game(room.start(_choose(room.characters, options["character"], "character")), options["seed"])
    graph = checkpoint.reads_graphs if graph is None else graph

    with working("Loading the model"):
        from useevents.training.play.answers import answer

        answer(checkpoint.loading, options["device"])
    click.echo(view_of(game.setting).text, err=as_json)
    note(f"Recipe {checkpoint.recipe.name}, {'with' if graph else 'without'} the graph. {COMMANDS}")
    if not checkpoint.writes_updates:
        note("This recipe teaches no updates, so the world follows the engine.")
    for action in _actions(echo=not as_json):
        _, world, actor, _ = game.setting
        match action.lower():
            case "/quit":
                break
            case "/look":
                click.echo(view_of(game.setting._replace(history=())).text, err=as_json)
            case "/state":
                click.echo("\n".join(map(str, triples.graph(world, world[actor].container))), err=as_json)
            case "/graph":
                graph = not graph
                note(f"The graph is now {'given' if graph else 'withheld'}.")
            case _ if action.startswith("/"):
                note(COMMANDS)
            case _:
                try:
                    request = checkpoint.turn_request(
                        game.setting, action, graph=graph, constrained=not options["unconstrained"]
                    )
                except ActionTooLong as error:
                    note(str(error))
                    continue
                started = time.monotonic()
                answers, seconds = answer(request, options["device"]), time.monotonic() - started
                turn = game.advance(action, *answers)
                click.echo(_as_json(turn, seconds) if as_json else "\n".join(_as_text(turn)))


def _rooms(light: Path | None, tasks: Path | None, starter: "BuiltIn") -> list["Room"]:
    from useevents.training.play.rooms import read_rooms, rooms_of
    from useevents.training.tasks.folder import TaskFolder

    if light and tasks:
        raise UserError("--light and --tasks each name the rooms to play in. Give one of them.")
    return rooms_of(TaskFolder(tasks).settings()) if tasks else read_rooms(light, starter)


def _choose(names: Sequence[str], given: str | None, noun: str) -> int:
    from useevents.training.play.rooms import pick

    if given is not None or len(names) == 1 or not sys.stdin.isatty():
        return pick(names, given or "1", noun)
    note("\n".join(f"{number:3}  {name}" for number, name in enumerate(names, 1)))
    while True:
        try:
            return pick(names, click.prompt(noun.title(), default="1", err=True), noun)
        except UserError as error:
            note(str(error))


def _actions(echo: bool) -> Iterator[str]:
    typed = sys.stdin.isatty()
    if typed:
        with suppress(ImportError):
            import readline  # noqa: F401  (gives input() editing and history)
    with suppress(EOFError):
        while True:
            action = one_line(input("\n> " if typed else ""))
            if len(action) > MAX_PHRASE:
                note(f"An action may have {MAX_PHRASE} characters, and that has {len(action):,}. Shorten it.")
            elif action:
                if echo and not typed:
                    click.echo(f"\n> {action}")
                yield action


def _as_text(turn: "Turn") -> Iterator[str]:
    def labelled(label: str, lines: Sequence[str]) -> Iterator[str]:
        return (f"  {'' if number else label:11}{line}" for number, line in enumerate(lines))

    yield click.style(turn.narration or "(The model says nothing.)", bold=True)
    if turn.update is not None:
        yield from labelled("predicted", turn.update or ["(nothing)"])
        yield from labelled("", [f"Not applied. {turn.refusal}" if turn.refusal else "Applied."])
    if turn.truth is None:
        yield from labelled("engine", ["(It does not know this action.)"])
    else:
        chance = ["(One of several outcomes.)"] if turn.truth.by_chance else []
        update = ["(The same update.)"] if turn.agrees else turn.truth.update
        yield from labelled("engine", [turn.truth.narration, *update, *chance])


def _as_json(turn: "Turn", narration_seconds: float) -> str:
    truth = turn.truth and turn.truth._asdict()
    return json.dumps(turn._asdict() | {"truth": truth, "narration_seconds": round(narration_seconds, 2)})
