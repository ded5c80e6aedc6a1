"""A local instruct model, with the real tokenizer and architecture but tiny random weights."""

import json

import llguidance.hf
import pytest
import torch
from llguidance import LLMatcher
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig

from useevents.events import MAX_TEXT
from useevents.grounding.backend import Request
from useevents.grounding.chat.instruct_model import InstructModel, reply_grammar
from useevents.grounding.chat.prompt import examples
from useevents.grounding.chat.reply import CUT_OFF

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


def test_even_noise_follows_the_schema_and_a_retry_differs(folder, narration):
    narration = narration.model_copy(update={"kind": "boring"})
    requests = [Request(narration=narration, attempt=n) for n in (1, 2, 1)]
    first, retry, again = (reply.grounding for reply in InstructModel(folder, 600).complete(requests))
    assert first == again != retry
    assert retry.external.startswith("{actor} ")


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
    short, long = InstructModel(folder, 12).complete([Request(narration=n) for n in (narration, too_long)])
    assert (short.grounding, short.mistake, short.tokens.completion) == (None, CUT_OFF, 12)
    assert (long.grounding, long.final, long.tokens.completion) == (None, True, 0)
