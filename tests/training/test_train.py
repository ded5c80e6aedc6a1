import json
import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path
from unittest.mock import Mock

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, T5Config, T5ForConditionalGeneration

from tests.support.datasets import events
from tests.support.program import PROGRAM, refusal
from tests.support.tiny_bart import tiny_bart, tiny_settings, tiny_tasks, trained_bart
from useevents.converters.split_files import write_splits
from useevents.errors import UserError
from useevents.training.models import trainer
from useevents.training.models.batches import Schedule
from useevents.training.models.folder import ModelFolder
from useevents.training.models.learner import Learner
from useevents.training.models.pretrained import load_base_model
from useevents.training.models.run_record import Machine, read_record
from useevents.training.models.stopping import deferred_stop
from useevents.training.models.trainer import train
from useevents.training.models.world_model import WorldModel
from useevents.training.tasks.building import build_tasks
from useevents.training.tasks.tokens import load_tokenizer

ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    return tiny_tasks(tmp_path_factory)


@pytest.fixture
def settings(tmp_path_factory):
    return lambda **changes: tiny_settings(tmp_path_factory, **changes)


def command(tasks, settings, output, *more):
    options = [
        f"--{name.replace('_', '-')}={value}"
        for name, value in settings.model_dump(exclude_defaults=True).items()
    ]
    return [*PROGRAM, "train", str(tasks.path), "-o", str(output), *options, *more]


def weights(folder):
    return load_file(folder / "model.safetensors")


def logged(folder, name):
    events = EventAccumulator(str(folder / "tensorboard")).Reload()
    return [(point.step, point.value) for point in events.Scalars(name)]


def test_the_result_loads_and_generates_with_plain_transformers(tmp_path_factory):
    folder = trained_bart(tmp_path_factory)
    model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    text = "axe IS_INSIDE hall\nmodify graph after: guard get axe"
    answer = model.generate(**tokenizer(text, return_tensors="pt"))[0]
    assert tokenizer.decode(answer, skip_special_tokens=True) == WorldModel(folder).generate([text])[0]
    assert len(tokenizer.tokenize("NO_MUTATION")) == 1


def test_a_killed_run_resumes_to_the_very_same_weights(tasks, settings, tmp_path):
    # Few examples, so that the run crosses from one epoch to the next.
    few = dict.fromkeys(tasks.counts["train"], 0.0) | {"SelfPlayActions": 0.2}
    chosen = settings(dropout=0.1, max_steps=40, validate_every=5, weights=few)
    whole = train(tasks, chosen, tmp_path / "whole")
    folder = tmp_path / "killed"
    options = [f"--weight={task.lower()} = {weight}" for task, weight in few.items()]
    arguments = command(
        tasks, chosen.model_copy(update={"weights": {}}), folder, "--save-minutes=0", *options
    )
    with subprocess.Popen(arguments, env=ONE_THREAD) as process:
        while process.poll() is None and not ((folder / "model.safetensors").exists()):
            time.sleep(0.005)
        process.kill()
    assert 0 < ModelFolder(folder).load_state()["record"]["step"] < 40

    resumed = train(tasks, chosen, folder)
    torch.testing.assert_close(weights(folder), weights(tmp_path / "whole"), atol=0, rtol=0)
    assert resumed.validations == whole.validations
    assert logged(folder, "train/loss") == logged(tmp_path / "whole", "train/loss")
    assert not (folder / "resume.pt").exists()


def stopped_by(number, monkeypatch, after):
    """Send this process a signal in the middle of a step."""
    step, calls = Learner.step, iter(range(1, 100))

    def signalled(*arguments):
        if next(calls) == after:
            signal.raise_signal(number)
        return step(*arguments)

    monkeypatch.setattr(Learner, "step", signalled)
    return pytest.raises(KeyboardInterrupt if number == signal.SIGINT else SystemExit)


@pytest.fixture
def hears_ctrl_c():
    """A shell's background job ignores it."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_loses_no_step(tasks, settings, tmp_path, monkeypatch, hears_ctrl_c, number):
    chosen, handler = settings(dropout=0.1), signal.getsignal(number)
    train(tasks, chosen, tmp_path / "whole")
    with stopped_by(number, monkeypatch, after=3):
        train(tasks, chosen, tmp_path / "stopped")
    assert signal.getsignal(number) == handler
    assert ModelFolder(tmp_path / "stopped").load_state()["record"]["step"] == 3
    train(tasks, chosen, tmp_path / "stopped")
    torch.testing.assert_close(weights(tmp_path / "stopped"), weights(tmp_path / "whole"), atol=0, rtol=0)
    assert logged(tmp_path / "stopped", "train/loss") == logged(tmp_path / "whole", "train/loss")


def test_only_a_second_ctrl_c_will_not_wait(hears_ctrl_c):
    reached = []
    with pytest.raises(KeyboardInterrupt), deferred_stop():
        for number in (signal.SIGTERM, signal.SIGTERM, signal.SIGINT, signal.SIGINT):
            signal.raise_signal(number)
            reached.append(number)
    assert len(reached) == 3


def test_a_cut_off_state_is_named_and_deleting_it_is_a_way_on(tasks, settings, tmp_path, monkeypatch):
    with stopped_by(signal.SIGTERM, monkeypatch, after=1):
        train(tasks, settings(), tmp_path)
    whole = (tmp_path / "resume.pt").read_bytes()
    for damaged in (b"", whole[:1], whole[:5000], whole[:-9], b"hello", bytes(len(whole))):
        (tmp_path / "resume.pt").write_bytes(damaged)
        with pytest.raises(UserError, match=r"resume\.pt is cut off.*delete it"):
            ModelFolder(tmp_path).load_state()
    (tmp_path / "resume.pt").unlink()
    assert train(tasks, settings(), tmp_path).finished


def test_a_run_begun_by_the_release_resumes_with_its_own_tokens(tasks, settings, tmp_path, monkeypatch):
    with monkeypatch.context() as release, stopped_by(signal.SIGTERM, monkeypatch, after=2):
        release.setattr(trainer, "load_base_model", lambda name, _: load_base_model(name, spaced_lines=False))
        train(tasks, settings(), tmp_path)
    state = ModelFolder(tmp_path).load_state()
    record = state["record"]
    del record["skipped_gradient"], record["spaced_lines"], record["settings"]["narrations"]
    record["format_version"], record["settings"]["skip_gradient"] = 1, 0.005
    ModelFolder(tmp_path).save_state(state)
    (tmp_path / "training.json").write_text(json.dumps(record))
    train(tasks, settings(), tmp_path)
    assert (read_record(tmp_path).finished, read_record(tmp_path).skipped_gradient) == (True, 0.005)
    tokenizer = WorldModel(tmp_path).tokenizer
    assert tokenizer.decode(tokenizer.encode("a\nb"), skip_special_tokens=True) == "a\nb"
    assert load_tokenizer(str(tmp_path)).encode("a\nb").ids == tokenizer.encode("a\nb")


@pytest.mark.parametrize(
    "error",
    [torch.OutOfMemoryError("CUDA out of memory."), RuntimeError("MPS backend out of memory (MPS allocated")],
)
def test_running_out_of_memory_gets_advice(tasks, settings, tmp_path, monkeypatch, error):
    monkeypatch.setattr(Learner, "step", Mock(side_effect=error))
    with pytest.raises(UserError, match="lower --tokens-per-pass"):
        train(tasks, settings(), tmp_path)


@pytest.mark.parametrize("count", [8, 301, 1000])
def test_every_recipe_can_be_given_the_same_narrations(tasks, settings, count):
    seen, sizes = [], []
    for recipe in "AEI":
        schedule = Schedule(tasks, settings(recipe=recipe, max_steps=None, narrations=count, seed=3))
        drawn = [each for step in range(schedule.steps) for each in schedule.batch(step)]
        seen.append([each for each in drawn if each[1].task.endswith("Narration")])
        sizes.append(len(drawn))
    assert seen[0] == seen[1] == seen[2]
    assert count == len(seen[0]) == sizes[0] < sizes[1] < sizes[2]


def test_two_processes_learn_what_one_does(tasks, settings, tmp_path):
    # An odd batch and small passes, so that the processes differ in examples, tokens and number of passes.
    chosen = settings(batch_size=5, max_steps=6, learning_rate=1e-3)
    # In fp32: half precision rounds differently when the passes differ.
    alone = train(tasks, chosen, tmp_path / "one", Machine(precision="fp32"))
    # What torchrun sets up, but listening on loopback only.
    listener = socket.create_server(("127.0.0.1", 0))
    host, port = listener.getsockname()
    store = torch.distributed.TCPStore(
        host, port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach()
    )
    launcher = {
        "MASTER_ADDR": host,
        "MASTER_PORT": str(store.port),
        "WORLD_SIZE": "2",
        "LOCAL_WORLD_SIZE": "2",
        "TORCHELASTIC_USE_AGENT_STORE": "True",
        "GLOO_SOCKET_IFNAME": socket.if_indextoname(1),
    }
    options = ["--tokens-per-pass=200", "--device=cpu", "--precision=fp32"]
    arguments = command(tasks, chosen, tmp_path / "two", *options)
    processes = [
        subprocess.Popen(arguments, env=ONE_THREAD | launcher | {"RANK": rank, "LOCAL_RANK": rank})
        for rank in "01"
    ]
    try:
        assert [process.wait(200) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()

    together = read_record(tmp_path / "two")
    assert together.environment["processes"] == 2
    assert together.best.loss == pytest.approx(alone.best.loss, rel=1e-5)
    for name in ("train/loss", "train/gradient_norm"):
        assert dict(logged(tmp_path / "two", name)) == pytest.approx(
            dict(logged(tmp_path / "one", name)), 1e-4
        )
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=2e-4, rtol=0)


def test_the_best_checkpoint_is_kept_not_the_last(tasks, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(Schedule, "learning_rate", lambda _, step: 5e-3 if step < 4 else 3.0)
    record = train(tasks, settings(max_steps=6, validate_every=2, validation_examples=8), tmp_path / "long")
    train(tasks, settings(max_steps=4), tmp_path / "short")
    assert (record.best.step, [point.step for point in record.validations]) == (4, [2, 4, 6])
    torch.testing.assert_close(weights(tmp_path / "long"), weights(tmp_path / "short"), atol=0, rtol=0)


def test_the_tasks_and_the_record_name_the_datasets_version(settings, tmp_path):
    for count in (3, 4):
        _, release = write_splits(events(count), tmp_path / "dataset", seed=0)
    tasks = build_tasks(tmp_path / "tasks", events=tmp_path / "dataset", examples=20)
    train(tasks, settings(max_steps=1), tmp_path / "model")
    used = {"version": 2, "content_hash": release.content_hash}
    assert json.loads((tasks.path / "tasks.json").read_text())["sources"]["dataset"] == used
    assert read_record(tmp_path / "model").dataset == used


def test_the_record_names_the_settings_and_the_data(tasks, settings, tmp_path):
    first, second = (train(tasks, settings(seed=seed), tmp_path / str(seed)) for seed in (1, 2))
    assert read_record(tmp_path / "1") == first
    assert (first.settings.seed, first.tasks_hash, first.budget) == (1, tasks.content_hash, 96)
    assert first.base_model_hash == second.base_model_hash
    assert first.best.loss != second.best.loss


def test_an_epoch_holds_each_example_as_often_as_its_weight(tasks, settings):
    counts = tasks.counts["train"]
    chosen = {"SelfPlayActionsNarration": 0, "UseEventActionsNarration": 3}
    schedule = Schedule(tasks, settings(recipe="A", max_steps=None, epochs=1, batch_size=1, weights=chosen))
    drawn = [reference.task for step in range(schedule.steps) for _, reference in schedule.batch(step)]
    assert "SelfPlayActionsNarration" not in drawn
    assert drawn.count("UseEventActionsNarration") == 3 * counts["UseEventActionsNarration"]
    assert drawn.count("GameActionsNarration") == counts["GameActionsNarration"]


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_half_precision_follows_fp32(tasks, settings, tmp_path, precision):
    chosen = settings(max_steps=2, batch_size=2)
    full, half = (
        train(tasks, chosen, tmp_path / name, Machine(precision=name)) for name in ("fp32", precision)
    )
    assert half.best.loss != full.best.loss
    assert half.best.loss == pytest.approx(full.best.loss, rel=0.02)


def test_another_architecture_trains_and_generates(tasks, settings, tmp_path, tmp_path_factory):
    tokenizer = AutoTokenizer.from_pretrained(tiny_bart(tmp_path_factory))
    tokenizer.save_pretrained(tmp_path / "t5")
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    config = T5Config(vocab_size=len(tokenizer), pad_token_id=1, decoder_start_token_id=1, **sizes)
    T5ForConditionalGeneration(config).save_pretrained(tmp_path / "t5")
    chosen = settings(model=str(tmp_path / "t5"), max_steps=10, validate_every=2)
    record = train(tasks, chosen, tmp_path / "model")
    assert record.validations[-1].loss < record.validations[0].loss
    assert len(WorldModel(tmp_path / "model").generate(["a", "b c"], max_new_tokens=4)) == 2


def test_a_model_with_an_output_layer_of_its_own_keeps_it(tmp_path, tmp_path_factory):
    tokenizer = AutoTokenizer.from_pretrained(tiny_bart(tmp_path_factory))
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    config = T5Config(vocab_size=len(tokenizer), decoder_start_token_id=1, tie_word_embeddings=False, **sizes)
    flan = T5ForConditionalGeneration(config).eval()
    flan.lm_head.weight = torch.nn.Parameter(torch.randn_like(flan.lm_head.weight))
    flan.save_pretrained(tmp_path / "base")
    tokenizer.save_pretrained(tmp_path / "base")
    for part in load_base_model(str(tmp_path / "base")):
        part.save_pretrained(tmp_path / "grown")
    grown, ids = AutoModelForSeq2SeqLM.from_pretrained(tmp_path / "grown"), torch.tensor([[5, 6, 7]])
    before, after = (model(input_ids=ids, decoder_input_ids=ids).logits for model in (flan, grown))
    assert after.shape[-1] > len(tokenizer)
    torch.testing.assert_close(after[..., : len(tokenizer)], before)


def test_a_finished_run_is_neither_repeated_nor_overwritten(tasks, settings, tmp_path, monkeypatch):
    record = train(tasks, settings(), tmp_path)
    monkeypatch.delattr(Learner, "step")
    assert train(tasks, settings(), tmp_path) == record
    with pytest.raises(UserError, match="whose recipe is I, not A"):
        train(tasks, settings(recipe="A"), tmp_path)
    monkeypatch.setattr(tasks, "content_hash", "another")
    with pytest.raises(UserError, match="on other tasks"):
        train(tasks, settings(), tmp_path)


def test_a_run_that_diverges_says_so_and_leaves_its_folder_usable(tasks, settings, tmp_path):
    with pytest.raises(UserError, match="lower --learning-rate"):
        train(tasks, settings(learning_rate=1e30), tmp_path)
    with pytest.raises(UserError, match="holds no model yet"):
        WorldModel(tmp_path)
    assert train(tasks, settings(), tmp_path).finished


def test_a_folder_in_other_use_is_refused(tasks, settings, tmp_path):
    with ModelFolder(tmp_path).locked(), pytest.raises(UserError, match="Another run is training"):
        train(tasks, settings(), tmp_path)
    (tmp_path / "config.json").write_text("mine")
    with pytest.raises(UserError, match="holds other files"):
        train(tasks, settings(), tmp_path)
    assert (tmp_path / "config.json").read_text() == "mine"


def test_a_newer_record_is_refused_by_name(tmp_path, tmp_path_factory):
    folder = shutil.copytree(trained_bart(tmp_path_factory), tmp_path / "model")
    (folder / "training.json").write_text(json.dumps({"format_version": 7}))
    with pytest.raises(UserError, match="record format 7"):
        WorldModel(folder)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"budget": 300}, "this model reads 256"),
        ({"weights": {"Dancing": 2}}, "no task 'Dancing'"),
        ({"model": str(Path(__file__).parent)}, "Could not load"),
    ],
)
def test_unusable_settings_are_refused_before_anything_is_written(tasks, settings, tmp_path, changes, cause):
    with pytest.raises(UserError, match=cause):
        train(tasks, settings(**changes), tmp_path / "model")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--recipe=Z", "no recipe 'Z'"), ("--weight=GameActions", "not TASK=N"), ("--max-steps=0", "max_steps")],
)
def test_a_mistyped_option_gets_one_line(tasks, tmp_path, option, cause):
    assert cause in refusal("train", tasks.path, "--recipe=I", "-o", tmp_path, option)
