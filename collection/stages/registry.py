"""The study's stages."""

from useevents.collection.stages.evaluation.stage import EvaluationStage
from useevents.collection.stages.grounding import GroundingStage
from useevents.collection.stages.narration import NarrationStage
from useevents.collection.study.folder import Study
from useevents.collection.workflow.stage import Stage

# In the order that work is handed out. An evaluation is short, and would never be reached after a long
# collection; finishing an event comes before starting another.
STAGE_CLASSES: tuple[type[Stage], ...] = (EvaluationStage, GroundingStage, NarrationStage)


def stages_of(study: Study) -> dict[str, Stage]:
    return {stage.name: stage(study) for stage in STAGE_CLASSES}
