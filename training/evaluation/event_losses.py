"""How hard a model finds each held-out event."""

from collections import defaultdict

from useevents.errors import UserError
from useevents.training.evaluation.metrics import cluster_of
from useevents.training.evaluation.scoring import in_batches
from useevents.training.models.world_model import WorldModel
from useevents.training.tasks.folder import TaskFolder

STAGINGS = 3
BATCH_SIZE = 16


def event_losses(model: WorldModel, tasks: TaskFolder) -> dict[str, float]:
    """The loss per token, by phrase. Only `valid` is read, so that collection is not fitted to the tests."""
    task = "UseEventActions" if "update" in model.recipe.groups else "UseEventActionsNarration"
    staged: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for reference in tasks.references("valid", task):
        example = tasks.render(reference, model.recipe, budget=model.budget, count_tokens=model.count_tokens)
        if example.accepted and len(pairs := staged[cluster_of(example)]) < STAGINGS:
            pairs.append((example.input, example.label))
    if not staged:
        raise UserError(f"{tasks.path} has no events in its valid split. Build it from more events.")
    every = [pair for pairs in staged.values() for pair in pairs]
    scored = in_batches("Scoring", model.score, every, BATCH_SIZE)
    return {
        phrase: sum(scored[pair][0] for pair in pairs) / sum(scored[pair][1] for pair in pairs)
        for phrase, pairs in staged.items()
    }
