"""Fine-tuning a model on a task folder.

train(TaskFolder("tasks"), TrainSettings(recipe="I"), Path("model"))
"""

import atexit
import hashlib
import math
import time
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from random import Random
from typing import Any

import torch
from accelerate import PartialState
from torch.utils.tensorboard import SummaryWriter

from useevents.errors import UserError
from useevents.hardware import choose_device, memory_advice
from useevents.progress import note, progress_bar
from useevents.training.models.batches import Batches, Schedule
from useevents.training.models.folder import ModelFolder
from useevents.training.models.learner import Learner
from useevents.training.models.losses import Pair
from useevents.training.models.pretrained import checked_budget, load_base_model, positions
from useevents.training.models.run_record import Machine, RunRecord, TrainSettings, Validation
from useevents.training.models.stopping import StopRequest, deferred_stop
from useevents.training.tasks.folder import TaskFolder

LOG_SECONDS = 60


def train(
    tasks: TaskFolder, settings: TrainSettings, output: Path, machine: Machine | None = None
) -> RunRecord:
    """Train, or resume the run in `output`. Under a launcher, every process calls this."""
    machine = machine or Machine()
    schedule = Schedule(tasks, settings)
    processes = PartialState(cpu=choose_device(machine.device).type == "cpu")
    atexit.register(processes.destroy_process_group)
    if settings.batch_size < processes.num_processes:
        raise UserError(
            f"A batch of {settings.batch_size} cannot be shared by {processes.num_processes} processes. "
            "Raise --batch-size."
        )
    folder = ModelFolder(output)
    earlier = folder.earlier_run(settings, tasks.content_hash)
    if earlier and earlier.finished:
        if processes.is_main_process:
            note(f"{output} is already trained.")
        return earlier
    with memory_advice("Choose a smaller --model, or another --device."):
        run = _Run(schedule, folder, processes, machine, earlier.spaced_lines if earlier else True)
    with ExitStack() as stack:
        if processes.is_main_process:
            stack.enter_context(folder.locked())
        with memory_advice("Run again with a lower --tokens-per-pass."):
            run.finish()
    return run.record


class _Run:
    def __init__(
        self,
        schedule: Schedule,
        folder: ModelFolder,
        processes: PartialState,
        machine: Machine,
        spaced_lines: bool,
    ):
        settings = schedule.settings
        self._schedule, self._folder, self._processes, self._machine = schedule, folder, processes, machine
        self._leads = processes.is_main_process
        torch.manual_seed(settings.seed)
        model, self._tokenizer = load_base_model(settings.model, spaced_lines)
        budget = checked_budget(model, settings.budget)
        base_model_hash = _weights_hash(model)
        self._learner = Learner(model, processes, machine)
        share = slice(processes.process_index, None, processes.num_processes)
        self._batches = Batches(schedule, self._tokenizer, budget, positions(model), share)
        self._held_out = self._batches.validation()
        self.record = RunRecord(
            settings=settings,
            budget=budget,
            steps=schedule.steps,
            tasks_hash=schedule.tasks.content_hash,
            dataset=schedule.tasks.dataset,
            starter_rooms=schedule.tasks.starter_rooms,
            spaced_lines=spaced_lines,
            base_model_hash=base_model_hash,
            environment={
                "device": processes.device.type,
                "precision": self._learner.precision,
                "processes": processes.num_processes,
                "threads": torch.get_num_threads(),
                **{name: version(name) for name in ("useevents", "torch", "transformers")},
            },
        )

    def finish(self) -> None:
        self._resume()
        record = self.record
        steps = range(record.step, record.steps)
        if not self._leads:
            with deferred_stop() as stop:
                for pairs in self._batches.ahead(steps):
                    self._step(pairs)
                    self._validate()
                    self._stop_if_asked(stop)
            return
        note(
            f"Recipe {record.settings.recipe}: {record.steps} steps of {record.settings.batch_size} examples "
            f"of up to {record.budget} tokens, on {self._processes.num_processes} × "
            f"{self._processes.device.type} in {self._learner.precision}."
        )
        if record.step:
            note(f"Resuming after step {record.step}.")
            time.sleep(1)  # TensorBoard orders logs by the second, and this one must come last.
        self._folder.save_record(record)
        saved = logged = time.monotonic()
        with (
            deferred_stop() as stop,
            progress_bar() as bar,
            SummaryWriter(str(self._folder.logs), purge_step=record.step + 1) as board,
        ):
            bar.speed_estimate_period = 3600  # A step on a CPU can outlast the default.
            task = bar.add_task("Training", total=record.steps, completed=record.step)
            for pairs in self._batches.ahead(steps):
                figures = self._step(pairs) | self._validate()
                for name, value in figures.items():
                    board.add_scalar(name, value, record.step)
                status = f"loss {figures['train/loss']:.3f}"
                bar.update(task, advance=1, description=f"Training, {status}")
                if not bar.console.is_terminal and time.monotonic() - logged > LOG_SECONDS:
                    left = record.training_seconds * (record.steps / record.step - 1)
                    note(f"Step {record.step} of {record.steps}: {status}, {left / 60:.0f} min left.")
                    logged = time.monotonic()
                self._stop_if_asked(stop)
                if not record.finished and time.monotonic() - saved >= 60 * self._machine.save_minutes:
                    board.flush()
                    self._save_state()
                    saved = time.monotonic()
            self._folder.save_record(record)

    def _stop_if_asked(self, stop: StopRequest) -> None:
        """All processes stop after the same step, whichever of them was told to."""
        if self.record.finished or not self._learner.summed(stop.signal)[0]:
            return
        if self._leads:
            self._save_state()
            self._folder.save_record(self.record)
            note(f"Saved step {self.record.step}. Run the same command to go on.")
        self._learner.summed(0)  # A launcher kills the rest once one process has ended.
        stop.obey()

    def _save_state(self) -> None:
        self._folder.save_state({**self._learner.state(), "record": self.record.model_dump()})

    def _resume(self) -> None:
        if state := self._folder.load_state():
            self._learner.restore(state)
            self.record = RunRecord.model_validate(state["record"] | {"environment": self.record.environment})
        count, step = self._processes.num_processes, self.record.step
        if self._learner.summed(step) != [count * step]:
            raise UserError(f"The machines see different copies of {self._folder.path}. Use a shared folder.")

    def _step(self, pairs: list[Pair]) -> dict[str, float]:
        record = self.record
        started, cpu_started = time.perf_counter(), time.process_time()
        # Seeded afresh each step, so that there is no generator state to save.
        torch.manual_seed(
            Random(f"{record.settings.seed}/{record.step}/{self._processes.process_index}").getrandbits(63)
        )
        rate = self._schedule.learning_rate(record.step)
        loss, norm = self._learner.step(pairs, rate)
        record.step += 1
        self._check_finite(loss)
        seconds = time.perf_counter() - started
        record.training_seconds += seconds
        record.training_cpu_seconds += time.process_time() - cpu_started
        return {
            "train/loss": loss,
            "train/gradient_norm": norm,
            "train/learning_rate": rate,
            "train/examples_per_second": record.settings.batch_size / seconds,
        }

    def _validate(self) -> dict[str, float]:
        """Validate if it is time to, and keep the model if it is the best so far."""
        record = self.record
        if not self._schedule.validates_after(record.step):
            return {}
        result = Validation(step=record.step, loss=self._learner.validate(self._held_out))
        self._check_finite(result.loss)
        record.validations.append(result)
        if record.best is None or result.loss < record.best.loss:
            record.best = result
        if self._leads:
            note(f"Step {record.step}: validation loss {result.loss:.4f} (best {record.best.loss:.4f}).")
            if record.best is result:
                self._folder.save_model(self._learner.model, self._tokenizer)
            if not record.finished:
                self._folder.save_record(record)
        return {"valid/loss": result.loss}

    def _check_finite(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise UserError(
                f"The loss is {loss} at step {self.record.step}. "
                "Train in a new folder with a lower --learning-rate, or with --precision fp32."
            )


def _weights_hash(model: Any) -> str:
    digest = hashlib.sha256()
    for parameter in model.parameters():
        digest.update(parameter.detach().contiguous().numpy())
    return digest.hexdigest()
