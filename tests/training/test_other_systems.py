"""Scoring predictions from a file, an endpoint and a decoder-only model."""

import json
from http import HTTPStatus

import pytest
from click.testing import CliRunner
from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

from tests.support.fake_openai import MODEL, FakeOpenAI
from tests.support.tiny_bart import tiny_bart, tiny_tasks, trained_bart
from useevents.cli import cli
from useevents.errors import UserError
from useevents.training.evaluation.decoder_answers import DecoderAnswers
from useevents.training.evaluation.few_shot import Prompt
from useevents.training.evaluation.predictions import read_predictions


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    return tiny_tasks(tmp_path_factory).path


@pytest.fixture(scope="module")
def lines(tasks):
    return rendered(tasks)


def useevents(*arguments, typed=""):
    return CliRunner(mix_stderr=False).invoke(cli, list(map(str, arguments)), typed, catch_exceptions=False)


def rendered(tasks, *options):
    return list(
        map(json.loads, useevents("tasks", "render", tasks, "--split=test", *options).stdout.splitlines())
    )


@pytest.fixture
def evaluate(tasks, tmp_path):
    def run(*options, predictions=None, typed=""):
        if predictions is not None:
            records = ({"id": name, "prediction": text} for name, text in predictions.items())
            (tmp_path / "mine.jsonl").write_text("\n".join(map(json.dumps, records)))
            options += ("--predictions", tmp_path / "mine.jsonl")
        arguments = ["evaluate", "--tasks", tasks, "--splits=test", "-o", tmp_path / "out", *options]
        result = useevents(*arguments, typed=typed)
        return result, json.loads((tmp_path / "out/results.json").read_text())["models"]

    return run


def values(model, metric):
    probes = model["splits"]["test"]
    return {
        name: probe["metrics"][metric]["value"]
        for name, probe in probes.items()
        if metric in probe["metrics"]
    }


def test_an_id_names_one_example_however_it_is_rendered(tasks, lines):
    labels = {line["id"]: line["label"] for line in lines}
    others = rendered(tasks, "--recipe=A", "--budget=64", "--seed=3")
    assert len(labels) == len(lines) > len(others) > 0
    assert all(labels[line["id"]] == line["label"] for line in others)


def test_the_labels_themselves_score_one(evaluate, lines):
    result, [found] = evaluate(predictions={line["id"]: line["label"] for line in lines})
    assert values(found, "f1") == dict.fromkeys(["game_narration", "event_narration", "environment"], 1)
    assert values(found, "exact_match") == dict.fromkeys(["game_update", "event_update", "environment"], 1)
    assert found["coverage"] == {"expected": len(lines), "missing": [], "unknown": [], "not_chosen": 0}
    assert "Always NO_MUTATION" in result.stdout and "Perplexity" not in result.stdout


def test_missing_answers_are_wrong_and_shown_with_unknown_ids(evaluate, lines, tmp_path):
    updates = [line for line in lines if line["task"] == "UseEventActions"]
    given = {line["id"]: line["label"] for line in updates[2:]} | {updates[0]["id"]: None, "<b>7": "x"}
    result, [found] = evaluate(predictions=given | {updates[0]["id"].replace("/test/", "/valid/"): "x"})
    assert values(found, "exact_match") == {"event_update": pytest.approx(1 - 2 / len(updates))}
    assert len(found["coverage"]["missing"]) == len(lines) - len(updates) + 2
    assert (found["coverage"]["unknown"], found["coverage"]["not_chosen"]) == (["<b>7"], 1)
    assert "<b>7" in result.stdout and "&lt;b&gt;7" in (tmp_path / "out/report.html").read_text()
    with pytest.raises(UserError, match="Of its 1 ids, 1 are unknown"):
        evaluate(predictions={"0" * 8 + updates[0]["id"][8:]: "x"})


def test_beside_a_model_predictions_are_paired_on_its_examples(evaluate, lines, tmp_path_factory):
    options = [trained_bart(tmp_path_factory, "A", 4), "--graphless", "--limit=5", "--max-new-tokens=4"]
    _, both = evaluate(*options, predictions={line["id"]: line["label"] for line in lines})
    first, second = (
        found["splits"]["test"]["game_narration_without_graph"]["metrics"]["f1"] for found in both
    )
    assert first["examples"] == second["examples"] == 5
    assert second["difference"]["value"] == pytest.approx(1 - first["value"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no predictions"),
        ('{"id": "a", "output": "x"}', "needs an id and a prediction"),
        ('{"id": "a", "prediction": ["x"]}', "not text"),
        ('{"id": "a", "prediction": "x"}\n{"id": "a", "prediction": "y"}', "line 2: a has another"),
        ('{"id": "a", "prediction": "x"}\n{"id": "b", "predic', "line 2: .* not valid JSON"),
    ],
)
def test_an_unclear_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "mine.txt").write_text(text)
    with pytest.raises(UserError, match=cause):
        read_predictions(tmp_path / "mine.txt")


class Oracle(FakeOpenAI):
    """Knows the labels, and fails one request when told to."""

    def __init__(self, lines):
        super().__init__()
        self.labels = {line["input"]: line["label"] for line in lines}
        self.fails_at = None

    def answer(self, path, authorization, request):
        self.requests.append(request)
        if len(self.requests) == self.fails_at:
            return HTTPStatus.PAYMENT_REQUIRED, json.dumps({"error": {"message": "No credit"}})
        content = f"<think>Hm.</think>\n```\n{self.labels[request['messages'][-1]['content']]}\n```"
        return 200, json.dumps({"choices": [{"message": {"content": content}}], "usage": {"total_tokens": 9}})


def test_an_endpoint_is_asked_only_on_a_yes_and_never_twice(evaluate, tasks):
    known = [line for graph in ("--graph", "--no-graph") for line in rendered(tasks, graph, "--budget=128")]
    with Oracle(known) as endpoint:
        options = [f"--llm={MODEL}", "--base-url", endpoint.base_url, "--generate=2", "--budget=128"]
        options += ["--shots=3", "--concurrency=1", "--input-price=1", "--output-price=2"]
        with pytest.raises(UserError, match="--yes"):
            evaluate(*options, typed="n\n")
        assert not endpoint.requests
        endpoint.fails_at = 4
        with pytest.raises(UserError, match=r"HTTP 402.*--concurrency.*are kept"):
            evaluate(*options, "--yes")
        result, [found] = evaluate(*options, typed="y\n")
        assert "7 requests" in result.stderr and len(endpoint.requests) == 11
        assert evaluate(*options)[1] == [found] and len(endpoint.requests) == 11
    assert {*values(found, "f1").values(), *values(found, "exact_match").values()} == {1}
    for _, *shots, _ in (request["messages"] for request in endpoint.requests):
        assert len(shots) == 6 and not any(turn["content"] in endpoint.labels for turn in shots)


def test_a_paid_endpoint_needs_its_prices_and_a_model(evaluate):
    with pytest.raises(UserError, match="needs both"):
        evaluate("--llm=big", "--input-price=1")
    with pytest.raises(UserError, match="input_price and output_price"):
        evaluate("--llm=big", "--base-url=https://models.invalid/v1")


@pytest.mark.parametrize(
    "template", [None, "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}"]
)
def test_a_decoder_only_model_gets_the_examples_that_fit(evaluate, tmp_path, tmp_path_factory, template):
    tokenizer = AutoTokenizer.from_pretrained(tiny_bart(tmp_path_factory), chat_template=template)
    config = GPT2Config(
        vocab_size=len(tokenizer),
        n_positions=300,
        n_embd=16,
        n_layer=1,
        n_head=2,
        eos_token_id=2,
        bos_token_id=0,
    )
    GPT2LMHeadModel(config).save_pretrained(tmp_path / "gpt")
    tokenizer.save_pretrained(tmp_path / "gpt")
    result, [found] = evaluate(
        "--llm", tmp_path / "gpt", "--graphless", "--generate=2", "--budget=64", "--max-new-tokens=4"
    )
    assert values(found, "f1").keys() == {"game_narration_without_graph", "event_narration_without_graph"}
    assert "fewer worked examples" in result.stderr
    with pytest.raises(UserError, match="Lower --budget"):
        DecoderAnswers(str(tmp_path / "gpt"), "cpu", 4).answers([Prompt("", (), "word " * 400)], 1)
