"""Mephisto's own Node router, mock provider and static blueprint.

Its servers bind every interface, so collection.py starts this only inside a loopback-only network namespace.
"""

import sys
from pathlib import Path
from unittest.mock import patch

import useevents.collection.mephisto_runs.importing  # noqa: F401

# isort: split
from mephisto.abstractions.architects import local_architect
from mephisto.abstractions.blueprint import TaskBuilder
from mephisto.abstractions.blueprints.abstract.static_task.static_blueprint import (
    BLUEPRINT_TYPE_STATIC,
    SharedStaticTaskState,
    StaticBlueprint,
    StaticBlueprintArgs,
)
from mephisto.abstractions.databases.local_singleton_database import MephistoSingletonDB
from mephisto.abstractions.providers.mock.mock_provider import MockProviderArgs
from mephisto.data_model.task_run import TaskRunArgs
from mephisto.operations.hydra_config import MephistoConfig
from mephisto.operations.operator import Operator
from mephisto.operations.registry import register_mephisto_abstraction
from omegaconf import OmegaConf

from useevents.converters.objects import read_objects


class NoFrontEnd(TaskBuilder):
    def build_in_dir(self, build_dir: str) -> None:
        """Scripted workers load no page."""


@register_mephisto_abstraction()
class PlainStaticBlueprint(StaticBlueprint):
    BLUEPRINT_TYPE = BLUEPRINT_TYPE_STATIC
    TaskBuilderClass = NoFrontEnd


def serve(folder: Path, port: str, units: int) -> None:
    things = [thing.model_dump() for thing in read_objects(None)]
    tasks = [{"form": "narration", "kind": "normal", "offered": things[n % 100 :][:5]} for n in range(units)]
    config = MephistoConfig(
        blueprint=StaticBlueprintArgs(),
        provider=MockProviderArgs(requester_name="MOCK_REQUESTER"),
        architect=local_architect.LocalArchitectArgs(port=port, server_source_path=str(folder / "router")),
        task=TaskRunArgs(
            task_name="stock", task_title="-", task_description="-", task_reward=0, task_tags="-"
        ),
        log_level="warning",
    )
    operator = Operator(MephistoSingletonDB(str(folder / "database.db")))
    # It would otherwise run its server from inside site-packages.
    with patch.object(local_architect, "get_mephisto_tmp_dir", return_value=str(folder)):
        run_id = operator.launch_task_run_or_die(
            OmegaConf.structured(config), SharedStaticTaskState(static_task_data=tasks)
        )
    launcher = operator.get_running_task_runs()[run_id].task_launcher
    launcher.units_thread.join()
    (folder / "ready").touch()
    operator.wait_for_runs_then_shutdown()


if __name__ == "__main__":
    serve(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
