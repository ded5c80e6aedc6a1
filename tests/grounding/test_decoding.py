"""Decoding, with the real tokenizer and architecture but tiny random weights."""

import json

import llguidance.hf
import pytest
import torch
from llguidance import LLMatcher
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig, MistralConfig

from useevents.events import MAX_TEXT
from useevents.grounding.backend import Request
from useevents.grounding.decoding import Decoder, reply_grammar
from useevents.grounding.packed_model import PackedModel, load_model
from useevents.grounding.prompt import examples
from useevents.grounding.reply import ShortReply

SIZE = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 4, "num_key_value_heads": 2}


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=2, initializer_range=0.5, **SIZE)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return str(folder)


def complete(decoder, *requests):
    for number, request in enumerate(requests):
        decoder.add(number, request)
    completions = {}
    while decoder.busy:
        completions.update(decoder.step())
    return [completions[number] for number in range(len(requests))]


def test_packed_sequences_get_the_logits_they_would_get_alone(folder):
    plain = AutoModelForCausalLM.from_pretrained(folder)
    prefix = [5, 6, 7]
    packed = PackedModel(load_model(folder), prefix)
    sequences = {}
    for step in [{0: [8, 9], 1: [10]}, {1: [11, 12], 0: [13], 2: [14] * 20}, 1, {2: [15], 0: [16], 3: [17]}]:
        if isinstance(step, int):
            packed.forget(step)
            continue
        for (number, added), logits in zip(step.items(), packed.extend(step), strict=True):
            sequences[number] = sequences.get(number, prefix) + added
            alone = plain(torch.tensor([sequences[number]])).logits[0, -1]
            torch.testing.assert_close(logits, alone, atol=1e-3, rtol=1e-3)


def test_even_noise_follows_the_schema_and_a_retry_differs(folder, narration):
    narration = narration.model_copy(update={"kind": "boring"})
    replies = complete(Decoder(folder, 600), *(Request(narration=narration, attempt=n) for n in (1, 1, 2)))
    first, again, retry = (ShortReply.model_validate_json(reply.text) for reply in replies)
    assert first == again != retry
    assert retry.observer.startswith("{actor} ")


def test_the_grammar_allows_the_worked_examples_even_for_the_longest_narration(folder):
    vocabulary = llguidance.hf.from_tokenizer(AutoTokenizer.from_pretrained(folder))
    for example in examples():
        longest = example.narration.model_copy(update={"narration": "x" * MAX_TEXT})
        matcher = LLMatcher(vocabulary, reply_grammar(longest))
        for token in vocabulary.tokenize_str(json.dumps(example.reply.model_dump())):
            assert matcher.compute_logit_bias()[token], matcher.get_error()
            matcher.consume_token(token)
        assert matcher.is_accepting()


def test_a_reply_that_runs_out_of_room_is_cut_off(folder, narration):
    too_long = narration.model_copy(update={"narration": "🔥" * 3000})
    short, long = complete(Decoder(folder, 12), Request(narration=narration), Request(narration=too_long))
    assert (short.text, short.completion_tokens) == (None, 12)
    assert (long.text, long.completion_tokens) == (None, 0)


def test_a_model_that_cannot_be_packed_is_refused(tmp_path):
    config = MistralConfig(vocab_size=8, num_hidden_layers=1, sliding_window=4, **SIZE)
    AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="full attention"):
        load_model(str(tmp_path))
