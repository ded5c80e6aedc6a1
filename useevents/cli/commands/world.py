"""`simulate` and `replay`: the engine on the command line."""

import json
from pathlib import Path
from random import Random

import click

from useevents.cli.group import EXISTING_FILE, cli
from useevents.cli.tables import print_lines


@cli.command()
@click.argument("events", type=EXISTING_FILE)
@click.option("--world", "world_path", type=EXISTING_FILE, help="A LIGHT world file to stage the events in.")
@click.option("--actor", help="Who acts in that world, by name or id.  [default: its first character]")
def simulate(events: Path, world_path: Path | None, actor: str | None) -> None:
    """Execute clean events and print what each does to the graph.

    Prints a JSON line per event: id, before and after (triples), update (lines), narration and external.
    Each event starts afresh. Without --world, the scene is a bare room with a character named actor.
    """
    from useevents.event_files import load_events
    from useevents.world import simulation
    from useevents.world.world_files import load_world

    if actor and not world_path:
        raise click.UsageError("--actor names a character of a world, so it needs --world.")
    world = load_world(world_path) if world_path else None
    actor_id = simulation.find_actor(world, actor) if world else None
    fields = ("before", "after", "update", "narration", "external")
    results = ((event.id, simulation.simulate(event, world, actor_id)) for event in load_events(events))
    records = (
        {"id": name, **{field: getattr(result, field) for field in fields}} for name, result in results
    )
    print_lines(map(json.dumps, records), "Simulating")


@cli.command()
@click.argument("world_path", metavar="WORLD", type=EXISTING_FILE)
@click.argument("episodes", type=EXISTING_FILE)
@click.option("--seed", default=0, show_default=True, help="Decides hits and thefts.")
def replay(world_path: Path, episodes: Path, seed: int) -> None:
    """Run episodes in a LIGHT world and print what each step does.

    EPISODES has a JSON line per episode: {"actor": ID, "steps": [{"action": TEXT}, ...]}. Each starts from
    the freshly loaded world. Prints a JSON line per episode, with each step's action, ok, changes,
    random, update, narration and external. A change is {node, field, before, after}.
    """
    from useevents.world.replay import replay_file
    from useevents.world.world_files import load_world

    played = replay_file(load_world(world_path), episodes, Random(seed))
    print_lines((json.dumps({"world": world_path.name, **episode}) for episode in played), "Replaying")
