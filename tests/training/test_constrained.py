import pytest
import torch
from tokenizers import SentencePieceBPETokenizer
from tokenizers.processors import TemplateProcessing
from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

from tests.support.tiny_bart import tiny_settings, tiny_tasks, trained_bart
from useevents.training.evaluation.results import compare
from useevents.training.evaluation.scoring import evaluate
from useevents.training.evaluation.tables import all_tables
from useevents.training.models import greedy_bart
from useevents.training.models.constrained import constrained_updates, guided_updates
from useevents.training.models.run_record import EvaluationSettings
from useevents.training.models.trainer import train
from useevents.training.models.world_model import WorldModel
from useevents.world.updates import parse_update


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return WorldModel(trained_bart(tmp_path_factory))


@pytest.fixture(scope="module")
def examples(tmp_path_factory, model):
    tasks = tiny_tasks(tmp_path_factory)
    return [
        tasks.render(reference, model.recipe, budget=model.budget, count_tokens=model.count_tokens)
        for task in ("SelfPlayActions", "UseEventActions", "InvalidSelfPlay", "RoomDescription")
        for reference in tasks.references("test", task)[:4]
    ]


def steered(model, texts):
    """What comes out when the real model's scores are pushed hard towards these texts."""
    wanted, step = [model.tokenizer(text_target=text).input_ids for text in texts], iter(range(10_000))

    def push(_module, _inputs, logits):
        at = next(step)
        for row, tokens in enumerate(wanted):
            logits[row, -1, tokens[min(at, len(tokens) - 1)]] += 1000

    with model.model.lm_head.register_forward_hook(push):
        return guided_updates(model, ["wait"] * len(texts), max_new_tokens=max(map(len, wanted)) + 9)


@pytest.mark.parametrize("limit", [3, 12, 60])
def test_updates_parse_wherever_the_token_limit_falls(model, examples, limit):
    inputs = [example.input for example in examples]
    assert not all(map(parse_update, model.generate(inputs, max_new_tokens=limit)))
    assert all(map(parse_update, constrained_updates(model, inputs, max_new_tokens=limit)))


@pytest.mark.parametrize("limit", [1, 2, 9, 60])
@pytest.mark.parametrize(("common", "sure"), [(3000, 0.7), (50, 0.7), (0, 0)])
def test_the_fast_decoder_writes_what_transformers_does_whatever_its_shortlist_lacks(
    tmp_path_factory, monkeypatch, examples, limit, common, sure
):
    monkeypatch.setattr(greedy_bart, "COMMON_TOKENS", common)
    monkeypatch.setattr(greedy_bart, "SURE", sure)
    model = WorldModel(trained_bart(tmp_path_factory))
    inputs = [example.input for example in examples]
    batch = model.tokenizer(inputs, padding=True, return_tensors="pt")
    stock = model.texts(model.model.generate(**batch, max_length=limit + 1).tolist())
    with model.model.lm_head.register_forward_hook(lambda *_: pytest.fail("It ran in transformers.")):
        assert model.generate(inputs, max_new_tokens=limit) == stock
        assert model.generate(inputs[-2:], max_new_tokens=limit) == stock[-2:]


def test_the_constraint_leaves_every_true_update_as_it_is(model, examples):
    labels = [example.label for example in examples if parse_update(example.label)]
    labels = [label for label in labels if len(model.tokenizer(label).input_ids) < 240]
    labels.append("ADD: crêpe #2 HAS_DESCRIPTION It IS “thin”: 日本")
    assert len(labels) > 9
    assert steered(model, labels) == labels


@torch.no_grad()
def test_a_model_set_on_a_malformed_update_is_turned_aside(model):
    malformed = ["ADD: a IS_TYPE b IS_TYPE c", "ADD: a IS_TYPE NO_MUTATION", "DEL: a IS_FOOD b\nNO_MUTATION"]
    for answer in steered(model, malformed):
        assert parse_update(answer)
        assert answer.startswith(("ADD: a IS_TYPE ", "DEL: a IS_FOOD b"))


def test_a_t5_with_a_sentencepiece_tokenizer_is_constrained_too(examples, tmp_path, tmp_path_factory):
    pieces, marks = (
        SentencePieceBPETokenizer(),
        {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"},
    )
    texts = [example.input.replace("\n", " ") for example in examples]
    pieces.train_from_iterator(
        texts, vocab_size=300, special_tokens=list(marks.values()), show_progress=False
    )
    pieces.post_processor = TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **marks).save_pretrained(tmp_path / "t5")
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    config = T5Config(vocab_size=384, decoder_start_token_id=0, **sizes)
    T5ForConditionalGeneration(config).save_pretrained(tmp_path / "t5")
    settings = tiny_settings(tmp_path_factory, model=str(tmp_path / "t5"), max_steps=1, validation_examples=1)
    train(tiny_tasks(tmp_path_factory), settings, tmp_path / "trained")
    update = "ADD: head cook IS_CARRYING nutmeg\nDEL: nutmeg IS_INSIDE kitchen"
    assert parse_update(*steered(WorldModel(tmp_path / "trained"), [update])) == parse_update(update)


def test_evaluate_reports_updates_both_ways(model, tmp_path_factory):
    settings = EvaluationSettings(splits=("test",), limit=8, generate=8, max_new_tokens=5)
    results = compare({"I": [evaluate(model, tiny_tasks(tmp_path_factory), settings)]})
    metrics = results.models[0].splits["test"]["event_update"].metrics
    assert metrics["parses"].value < metrics["constrained/parses"].value == 1
    titles = {table.title for table in all_tables(results, "test", with_paper=False)}
    assert {"Game updates, unconstrained, test", "Game updates, constrained, test"} <= titles
