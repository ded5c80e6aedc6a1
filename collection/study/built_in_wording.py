"""The wording that a study starts with: the paper's, or neutral wording that names its own setting."""

import json
from pathlib import Path

from useevents.collection.study.texts import DATA_FOLDER, WORDING_FOLDER
from useevents.errors import UserError
from useevents.events import one_line
from useevents.files import atomic_file
from useevents.frontends.narration_variants import DATA_FOLDER as FORMS_DATA
from useevents.grounding.chat.prompt import BUILT_IN_EXAMPLES, BUILT_IN_INSTRUCTIONS

MAX_SETTING = 200
QUIZ_STAGES = ("narration", "grounding", "evaluation")
PAPERS_FILES = {
    "narration.toml": FORMS_DATA / "narration_variants.toml",
    "one_object.toml": FORMS_DATA / "one_object_variants.toml",
    "grounding.toml": FORMS_DATA / "grounding.toml",
    **{f"{stage}_quiz.toml": DATA_FOLDER / "quizzes" / f"{stage}.toml" for stage in QUIZ_STAGES},
    "drafter.md": BUILT_IN_INSTRUCTIONS,
    "drafter_examples.toml": BUILT_IN_EXAMPLES,
    "advert.toml": DATA_FOLDER / "advert.toml",
}
# For another setting, a file in here takes the place of the paper's, and the rest lose these phrases.
_NEUTRAL_FOLDER = DATA_FOLDER / "neutral"
_NEUTRAL_PHRASES = {
    "a fantasy text adventure in which": "a text adventure (its setting: SETTING) in which",
    "a fantasy text game": "a text game (its setting: SETTING)",
    "Magic and unlikely outcomes": "Unlikely outcomes",
}


def checked_setting(text: str) -> str:
    setting = one_line(text).rstrip(". ")
    if not 0 < len(setting) <= MAX_SETTING:
        raise UserError(f'Give a setting of 1 to {MAX_SETTING} characters, such as "a modern kitchen".')
    return setting


def built_in_text(path: Path, setting: str | None) -> str:
    text = path.read_text("utf-8")
    if setting is None:
        return text
    for papers, neutral in _NEUTRAL_PHRASES.items():
        text = text.replace(papers, neutral)
    # In TOML the setting stands inside a string, which is escaped as JSON's are.
    quoted = json.dumps(setting, ensure_ascii=False)[1:-1]
    return text.replace("SETTING", quoted if path.suffix == ".toml" else setting)


def write_missing_wording(folder: Path, setting: str | None) -> None:
    """A study from before there were such files gets the paper's, which is what it had."""
    for name, papers in PAPERS_FILES.items():
        if not (target := folder / WORDING_FOLDER / name).exists():
            source = _NEUTRAL_FOLDER / name if setting and (_NEUTRAL_FOLDER / name).exists() else papers
            with atomic_file(target) as file:
                file.write(built_in_text(source, setting))
