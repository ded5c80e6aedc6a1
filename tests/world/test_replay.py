import json
from random import Random

from tests.support.program import refusal, run
from tests.support.worlds import forge_json
from useevents.files import read_jsonl
from useevents.world.replay import replay_file
from useevents.world.world_files import load_world


def in_order(changes):
    return sorted(changes, key=lambda change: (change["node"], change["field"]))


def test_replay_agrees_with_the_real_engine_in_every_step(shared):
    steps = 0
    for path in sorted((shared / "light/recordings").glob("*.jsonl")):
        world = load_world(shared / "light/worlds" / f"{path.stem}.json")
        for (_, real), ours in zip(read_jsonl(path), replay_file(world, path, Random(0)), strict=True):
            for expected, step in zip(real["steps"], ours["steps"], strict=True):
                where = path.name, real["actor"], step["action"]
                assert (step["ok"], step["random"]) == (expected["ok"], expected.get("random", False)), where
                assert step["random"] or in_order(step["changes"]) == in_order(expected["changes"]), where
                steps += 1
    assert steps > 2000


def test_replay_starts_each_episode_afresh_and_names_a_bad_line(tmp_path):
    world, episodes = tmp_path / "world.json", tmp_path / "episodes.jsonl"
    world.write_text(json.dumps(forge_json()))
    episode = json.dumps({"actor": "smith", "steps": [{"action": "drink ale"}] * 2})
    episodes.write_text(f"{episode}\n{episode}\n")
    first, second = map(json.loads, run("replay", world, episodes).stdout.splitlines())
    assert first == second
    assert [step["ok"] for step in first["steps"]] == [True, False]
    assert {"node": "ale", "field": "removed", "before": False, "after": True} in first["steps"][0]["changes"]
    episodes.write_text(f'{episode}\n{{"actor": "smith"}}\n')
    assert "line 2: steps" in refusal("replay", world, episodes)
