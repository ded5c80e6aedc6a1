"""A real BART, small enough to train in seconds, with a tokenizer learnt from the tasks."""

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import BartConfig, BartForConditionalGeneration, BartTokenizer

from useevents.training.recipes import RECIPES
from useevents.training.task_folder import TaskFolder


def save_tiny_bart(folder, tasks, **config):
    """Write an untrained model into `folder`, for `train --model`. `tasks` is a task folder's path."""
    source, recipe = TaskFolder(tasks), RECIPES["I"]
    examples = [
        source.render(reference, recipe, budget=None, count_tokens=len)
        for reference in source.plan("train", recipe)[:100]
    ]
    learnt = ByteLevelBPETokenizer()
    learnt.train_from_iterator(
        (text for example in examples for text in (example.input.lower(), example.label)),
        vocab_size=1500,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"],
        show_progress=False,
    )
    folder.mkdir(parents=True)
    learnt.save_model(str(folder))
    tokenizer = BartTokenizer.from_pretrained(folder)
    tokenizer.save_pretrained(folder)
    sizes = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in {"layers": 1, "attention_heads": 2, "ffn_dim": 96}.items()
    }
    torch.manual_seed(0)
    settings = {
        "vocab_size": len(tokenizer),
        "d_model": 48,
        "max_position_embeddings": 256,
        **sizes,
        **config,
    }
    BartForConditionalGeneration(BartConfig(**settings)).save_pretrained(folder)
    return folder
