"""A real BART, small enough to train in seconds. Each folder is made once for a whole test run."""

from random import Random

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import BartConfig, BartForConditionalGeneration, BartTokenizer

from useevents.training.models.run_record import Machine, TrainSettings
from useevents.training.models.trainer import train
from useevents.training.tasks.building import build_tasks
from useevents.training.tasks.folder import TaskFolder
from useevents.training.tasks.recipes import RECIPES

# More threads gain nothing at this size, and results are bit-exact only for a fixed number.
torch.set_num_threads(1)


def tiny_tasks(tmp_path_factory):
    """A small task folder from the starter set."""
    folder = tmp_path_factory.getbasetemp() / "tiny-tasks"
    return TaskFolder(folder) if folder.exists() else build_tasks(folder, examples=1500)


def learnable_tasks(folder):
    """Rooms that differ only in what is where. A tiny model cannot copy a name that it has never seen."""
    things = ["apple (edible)", "hat (wearable)", "stick (wieldable)", "box (container)", "rope", "bell"]
    rows = (f"hall {number},guard,{'; '.join(Random(number).sample(things, 4))}\n" for number in range(24))
    (folder / "rooms.csv").write_text("room,characters,objects\n" + "".join(rows))
    return build_tasks(folder / "tasks", light=[folder / "rooms.csv"], examples=600)


def tiny_bart(tmp_path_factory, dropout=0.0):
    """The folder of an untrained model, for `train --model`."""
    folder = tmp_path_factory.getbasetemp() / f"tiny-bart-{dropout}"
    if not folder.exists():
        folder.mkdir()
        tokenizer = _learn_tokenizer(tiny_tasks(tmp_path_factory), folder)
        sizes = {
            f"{side}_{name}": size
            for side in ("encoder", "decoder")
            for name, size in {"layers": 1, "attention_heads": 2, "ffn_dim": 96}.items()
        }
        config = BartConfig(
            vocab_size=len(tokenizer),
            d_model=48,
            max_position_embeddings=256,
            init_std=0.1,
            dropout=dropout,
            **sizes,
        )
        torch.manual_seed(0)
        BartForConditionalGeneration(config).save_pretrained(folder)
    return folder


def tiny_settings(tmp_path_factory, dropout=0.0, **changes):
    model = str(tiny_bart(tmp_path_factory, dropout))
    settings = {"recipe": "I", "model": model, "max_steps": 4, "budget": 96, "learning_rate": 5e-3}
    return TrainSettings(**settings | changes)


def trained_bart(tmp_path_factory, recipe="I", steps=150):
    """The folder of a model that `train` wrote."""
    folder = tmp_path_factory.getbasetemp() / f"trained-{recipe}-{steps}"
    settings = tiny_settings(tmp_path_factory, recipe=recipe, max_steps=steps, validation_examples=32)
    train(tiny_tasks(tmp_path_factory), settings, folder, Machine(precision="fp32"))
    return folder


def _learn_tokenizer(tasks, folder):
    recipe = RECIPES["I"]
    examples = [
        tasks.render(reference, recipe, budget=600, count_tokens=len)
        for reference in tasks.plan("train", recipe)[:400]
    ]
    learnt = ByteLevelBPETokenizer()
    learnt.train_from_iterator(
        (text for example in examples for text in (example.input, example.label)),
        vocab_size=1500,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"],
        show_progress=False,
    )
    learnt.save_model(str(folder))
    tokenizer = BartTokenizer.from_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return tokenizer
