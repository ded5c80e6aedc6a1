import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer, T5Tokenizer

from tests.support.tiny_bart import tiny_bart
from useevents.training.models.losses import Pair, TokenLosses, encode
from useevents.training.models.packed_bart import PackedBart
from useevents.training.models.pretrained import load_base_model, load_pretrained
from useevents.training.tasks.tokens import load_tokenizer

TEXTS = [
    ("axe IS_INSIDE hall\nmodify graph after: guard get axe", "ADD: guard IS_CARRYING axe"),
    ("describe the room", "A long hall, cold in every season, with a table down the middle."),
    (
        "guard IS_CARRYING bread\nbread IS_FOOD true\nnarrate from guard perspective: guard eat bread",
        "You eat.",
    ),
]


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    return load_base_model(str(tiny_bart(tmp_path_factory)))


@pytest.fixture(scope="module")
def pairs(loaded):
    return [encode(loaded[1], *texts, None) for texts in TEXTS]


def stock_loss(model, pairs):
    return sum(
        model(input_ids=torch.tensor([source]), labels=torch.tensor([label])).loss * len(label)
        for source, label in pairs
    )


def gradient(model, loss):
    return torch.cat([part.flatten() for part in torch.autograd.grad(loss, list(model.parameters()))])


def test_packing_gives_the_stock_models_loss_and_gradient(loaded, pairs):
    model, _ = loaded
    packed, stock = TokenLosses(model)(pairs).sum(), stock_loss(model, pairs)
    torch.testing.assert_close(packed, stock)
    torch.testing.assert_close(gradient(model, packed), gradient(model, stock), atol=1e-4, rtol=1e-4)


def test_in_bf16_packing_is_as_near_the_true_gradient_as_the_stock_model_is(loaded, pairs):
    model, _ = loaded
    true = gradient(model, stock_loss(model, pairs))
    errors = []
    for loss_of in (lambda: TokenLosses(model)(pairs).sum(), lambda: stock_loss(model, pairs)):
        with torch.autocast("cpu", torch.bfloat16):
            loss = loss_of()
        errors.append((gradient(model, loss) - true).norm() / true.norm())
    assert errors[0] < 1.5 * errors[1] < 0.05


def test_dropout_drops_its_share_and_keeps_the_mean(tmp_path_factory):
    model, _ = load_base_model(str(tiny_bart(tmp_path_factory, 0.1)))
    words, positions = torch.randn(4001, 48), torch.zeros(4001, dtype=torch.long)
    whole = PackedBart(model.eval()).embed(model.get_encoder(), words, positions)
    torch.manual_seed(0)
    thinned = PackedBart(model.train()).embed(model.get_encoder(), words, positions)
    assert (thinned == 0).float().mean().item() == pytest.approx(0.1, abs=0.003)
    torch.testing.assert_close(thinned[thinned != 0], whole[thinned != 0] / 0.9)


def test_the_padded_path_gives_the_stock_models_loss(loaded, pairs, monkeypatch):
    model, _ = loaded
    monkeypatch.setattr(model.config, "model_type", "any other")
    torch.testing.assert_close(TokenLosses(model)(pairs).sum(), stock_loss(model, pairs))


@given(st.lists(st.tuples(st.integers(1, 60), st.integers(1, 30)), max_size=20), st.integers(1, 150))
def test_passes_hold_every_example_once_within_the_token_limit(loaded, lengths, limit):
    pairs = [Pair([0] * source, [0] * label) for source, label in lengths]
    groups = list(TokenLosses(loaded[0], tokens_per_pass=limit).passes(pairs))
    assert sorted(at for group in groups for at in group) == list(range(len(pairs)))
    assert all(len(group) == 1 or sum(sum(lengths[at]) for at in group) <= limit for group in groups)


def test_scores_leave_out_the_forced_start_marker(loaded, pairs):
    model, _ = loaded
    for (source, label), (loss, tokens) in zip(pairs, TokenLosses(model).score(pairs), strict=True):
        logits = model(input_ids=torch.tensor([source]), labels=torch.tensor([label])).logits[0]
        expected = torch.nn.functional.cross_entropy(logits[1:], torch.tensor(label[1:]), reduction="sum")
        assert (loss, tokens) == (pytest.approx(expected.item(), rel=1e-5), len(label) - 1)


def test_an_edge_is_one_token_that_starts_as_the_mean_of_its_words(loaded, tmp_path_factory):
    model, tokenizer = loaded
    original, plain = load_pretrained(str(tiny_bart(tmp_path_factory)))
    (token,) = tokenizer.encode(" IS_WIELDING", add_special_tokens=False)
    words = original.get_input_embeddings().weight[plain.encode(" is wielding", add_special_tokens=False)]
    torch.testing.assert_close(model.get_input_embeddings().weight[token], words.mean(0))


def test_a_name_has_the_same_tokens_at_the_start_of_a_line_as_in_an_action(loaded, tmp_path):
    _, tokenizer = loaded
    tokenizer.save_pretrained(tmp_path)
    text = "wizard IS_INSIDE hall\nwizard IS_TYPE character\nmodify graph after: guard hug wizard"
    name = tokenizer.tokenize("hug wizard")[len(tokenizer.tokenize("hug")) :]
    for each in (tokenizer, AutoTokenizer.from_pretrained(tmp_path)):
        tokens = each.tokenize(text)
        assert sum(tokens[at : at + len(name)] == name for at in range(len(tokens))) == 3


def test_rendering_counts_tokens_as_the_model_will(loaded, tmp_path_factory):
    counting = load_tokenizer(str(tiny_bart(tmp_path_factory)))
    for text, _ in TEXTS:
        assert counting.encode(text).ids == loaded[1].encode(text)


def test_text_that_looks_like_a_marker_stays_text(loaded):
    _, tokenizer = loaded
    text = "ADD: sign HAS_DESCRIPTION It reads </s> <pad> .\nDEL: sign IS_INSIDE hall"
    pair = encode(tokenizer, text, text, None)
    assert pair.input.count(tokenizer.eos_token_id) == 1
    assert tokenizer.decode(pair.label, skip_special_tokens=True) == text


def test_markers_stay_text_in_a_vocabulary_that_holds_them():
    markers = ["<pad>", "</s>", "<unk>"]
    pieces = [*((marker, 0.0) for marker in markers), *((letter, -5.0) for letter in "▁</>spad")]
    tokenizer = T5Tokenizer(vocab=pieces, extra_ids=0, split_special_tokens=True)
    for ids in encode(tokenizer, "a </s> <pad>", "a </s> <pad>", None):
        assert [token for token in tokenizer.convert_ids_to_tokens(ids) if token in markers] == ["</s>"]
