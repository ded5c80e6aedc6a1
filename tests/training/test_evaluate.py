import json
import math
import shutil

import pytest
import torch
from click.testing import CliRunner
from transformers import LogitsProcessor

from tests.support.program import refusal
from tests.support.tiny_bart import learnable_tasks, tiny_bart, tiny_settings, tiny_tasks, trained_bart
from useevents.cli import cli
from useevents.training.evaluation.paper_results import TABLE_3_COLUMNS
from useevents.training.evaluation.report import write_report
from useevents.training.evaluation.results import compare
from useevents.training.evaluation.scores import PROBES
from useevents.training.evaluation.scoring import evaluate
from useevents.training.models.learner import Learner
from useevents.training.models.run_record import EvaluationSettings, Machine
from useevents.training.models.trainer import train
from useevents.training.models.world_model import WorldModel
from useevents.training.tasks.recipes import RECIPES

SETTINGS = EvaluationSettings(splits=("test",), limit=30, generate=12, max_new_tokens=40)
QUICK = ["--limit=6", "--generate=2", "--max-new-tokens=8"]


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    return tiny_tasks(tmp_path_factory)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return WorldModel(trained_bart(tmp_path_factory))


@pytest.fixture(scope="module")
def scores(model, tasks):
    return evaluate(model, tasks, SETTINGS)


def output_of(*arguments):
    result = CliRunner(mix_stderr=False).invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def test_training_teaches_the_model_about_rooms_it_never_saw(tmp_path, tmp_path_factory):
    tasks, found = learnable_tasks(tmp_path), {}
    weights = {"UseEventActions": 0, "UseEventActionsNarration": 0}
    for steps in (1, 150):
        settings = tiny_settings(tmp_path_factory, recipe="F", max_steps=steps, budget=48, weights=weights)
        train(tasks, settings, tmp_path / str(steps), Machine(precision="fp32"))
        found[str(steps)] = [evaluate(WorldModel(tmp_path / str(steps)), tasks, SETTINGS)]
    before, after = (model.splits["test"] for model in compare(found).models)
    for probe in ("game_narration", "game_update"):
        assert after[probe].metrics["perplexity"].value < before[probe].metrics["perplexity"].value / 10
        assert after[probe].metrics["perplexity"].difference.interval[1] < 0
    assert before["game_update"].metrics["parses"].value == 0
    assert after["game_update"].metrics["parses"].value > 0.5


def test_results_do_not_depend_on_the_batch_size(model, tasks, scores):
    for name, alone in evaluate(model, tasks, SETTINGS, batch_size=1).splits["test"].items():
        batched = scores.splits["test"][name]
        assert (alone.samples, alone.metrics.keys()) == (batched.samples, batched.metrics.keys())
        for metric, totals in alone.metrics.items():
            assert batched.metrics[metric] == {key: pytest.approx(sums, 1e-5) for key, sums in totals.items()}


def test_perplexity_is_what_the_stock_model_gives_for_the_same_examples(model, tasks, scores):
    total = tokens = 0
    for reference in tasks.references("test", "UseEventActionsNarration"):
        example = tasks.render(
            reference, RECIPES["I"], budget=model.budget, count_tokens=model.count_tokens, graph=False
        )
        batch = model.tokenizer(example.input, text_target=example.label, return_tensors="pt")
        logits, label = model.model(**batch).logits[0, 1:], batch.labels[0, 1:]
        total += torch.nn.functional.cross_entropy(logits, label, reduction="sum").item()
        tokens += len(label)
    found = compare({"I": [scores]}).models[0].splits["test"]["event_narration_without_graph"]
    assert found.metrics["perplexity"].value == pytest.approx(math.exp(total / tokens), rel=1e-5)


def test_the_graph_is_given_and_withheld_as_each_column_says(scores):
    found = scores.splits["test"]
    assert found.keys() == {probe.name for probe in PROBES}
    assert all(" IS_" in sample.input for sample in found["game_narration_with_graph"].samples)
    assert not any(" IS_" in sample.input for sample in found["game_narration_without_graph"].samples)


def test_never_changing_anything_is_right_on_refusals_alone(scores):
    baseline = compare({"I": [scores]}).models[0].splits["test"]["game_update"].baseline
    values = {name: found.value for name, found in baseline.items()}
    assert (values["refused_accuracy"], values["executes"], values["triple_f1"]) == (1, 1, 0)
    assert values["accepted_accuracy"] < 0.5


def test_a_logits_processor_steers_generation(model):
    word = model.tokenizer.convert_tokens_to_ids("DEL:")

    class Insist(LogitsProcessor):
        def __call__(self, input_ids, scores):
            return scores.index_fill(1, torch.tensor([word]), 1e9) if input_ids.shape[1] > 1 else scores

    assert model.generate(["describe the room"], max_new_tokens=3, logits_processor=Insist()) == ["DEL:DEL:"]


def test_evaluate_prints_tables_and_writes_json_and_a_report(tasks, tmp_path, tmp_path_factory):
    baseline = shutil.copytree(trained_bart(tmp_path_factory, "A", 4), tmp_path / "[bold]baseline")
    printed = output_of("evaluate", baseline, trained_bart(tmp_path_factory), "--tasks", tasks.path, *QUICK)
    first, second = json.loads((baseline / "evaluation" / "results.json").read_text())["models"]
    assert list(first["splits"]) == ["valid", "test", "unseen"]
    assert "game_update" not in first["splits"]["test"]
    for probe in TABLE_3_COLUMNS:
        value = second["splits"]["unseen"][probe]["metrics"]["perplexity"]["value"]
        assert (f"{value:.3f}" if value < 100 else f"{value:.0f}") in printed.split()
    for text in ("[bold]baseline", "Always NO_MUTATION", "RoomBackstory", "Narrations (Table 4), unseen"):
        assert text in printed
    assert "AddCharacterPersona" in (baseline / "evaluation" / "report.html").read_text()


def test_the_report_shows_plots_and_keeps_predictions_as_text(scores, tmp_path, page):
    markup = "<img src=x onerror='throw 1'> {{ 7 * 7 }} $\\frac$"
    results = compare({markup: [scores.model_copy(deep=True)]})
    results.models[0].splits["test"]["game_update"].samples[0].prediction = markup
    write_report(results, tmp_path, with_paper=True)
    page.goto((tmp_path / "report.html").as_uri())
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
    assert markup in page.locator(".samples td").all_text_contents()


def test_a_sweep_prints_the_papers_figures_and_repeats_no_work(
    tasks, tmp_path, tmp_path_factory, monkeypatch
):
    model = tiny_bart(tmp_path_factory)
    common = ["sweep", tasks.path, "-o", tmp_path, "--model", model, "--max-steps=2", "--splits=test", *QUICK]
    output_of(*common, "--recipes=a", "--seeds=0, 1")
    written = (tmp_path / "A-seed1" / "scores.json").stat().st_mtime_ns
    printed = output_of(*common, "--recipes=A,E", "--seeds=0,1")
    assert (tmp_path / "A-seed1" / "scores.json").stat().st_mtime_ns == written
    paper_row = next(line for line in printed.splitlines() if line.startswith("E in the paper"))
    assert paper_row.split()[4:] == ["1.293", "1.234", "5.771", "2.243", "1.258", "6.060"]
    assert "other data at another scale" in printed

    monkeypatch.delattr(Learner, "step")
    results = json.loads(output_of(*common, "--recipes=A", "--seeds=0,1", "--limit=3", "--json"))
    found = results["models"][0]["splits"]["test"]["game_narration"]["metrics"]["perplexity"]
    assert found["examples"] == 3
    assert min(found["by_run"]) < found["value"] < max(found["by_run"])


def test_graphless_scores_only_the_two_columns_that_every_recipe_shares(tasks, tmp_path, tmp_path_factory):
    model = tiny_bart(tmp_path_factory)
    options = ["--model", model, "--max-steps=2", "--splits=test", "--recipes=E", "--graphless", *QUICK]
    printed = output_of("sweep", tasks.path, "-o", tmp_path, *options)
    paper_row = next(line for line in printed.splitlines() if line.startswith("E in the paper"))
    assert paper_row.split()[4:] == ["1.258", "6.060"]
    [found] = json.loads((tmp_path / "results.json").read_text())["models"]
    assert list(found["splits"]["test"]) == ["game_narration_without_graph", "event_narration_without_graph"]


def test_evaluating_a_folder_that_is_no_model_gets_one_line(tasks, tmp_path):
    assert "has no training.json" in refusal("evaluate", tmp_path, "--tasks", tasks.path)
