"""The study's stages."""

from useevents.collection.evaluation.stage import EvaluationStage
from useevents.collection.grounding_stage import GroundingStage
from useevents.collection.narration_stage import NarrationStage
from useevents.collection.stage import Stage
from useevents.collection.study import Study

# In the order that work is handed out. An evaluation is short, and would never be reached after a long
# collection; finishing an event comes before starting another.
STAGE_CLASSES: tuple[type[Stage], ...] = (EvaluationStage, GroundingStage, NarrationStage)


def stages_of(study: Study) -> dict[str, Stage]:
    return {stage.name: stage(study) for stage in STAGE_CLASSES}
