"""The judgements commands, on scripted judgements of known counts."""

import json
import shutil
from collections import Counter

import pytest
from click.testing import CliRunner
from statsmodels.stats.proportion import proportion_confint

from tests.support.evaluations import A, I, evaluation_study, evaluation_table, mark, narrated
from tests.support.studies import configure
from useevents.cli import cli
from useevents.errors import UserError

MARKS = {A: ["good"] * 4 + ["action"] * 3 + ["setting"] + ["both"] * 4, I: ["good"] * 11 + ["setting"]}
ACTIONS = ["knock on door"] * 12 + ["examine wall"] * 6 + ["chop tree with axe"] * 4 + ["wait"] * 2


def output_of(*arguments):
    return CliRunner(mix_stderr=False).invoke(cli, list(map(str, arguments)), catch_exceptions=False).stdout


def report_of(study, *options):
    return json.loads(output_of("judgements", "report", study.folder, "--json", *options))


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("judged"), evaluation_table(tmp_path_factory, interactions=12)
    table["models"] = [
        str(shutil.copytree(path, folder / name)) for path, name in zip(table["models"], MARKS, strict=True)
    ]
    with evaluation_study(folder / "study", table) as study, study.transaction():
        study.set_meta("scripted", 1)
        marks = {model: iter(given) for model, given in MARKS.items()}
        for number, action in enumerate(ACTIONS):
            claim = narrated(study, f"Script {number}", action)
            mark(study, claim, next(marks[claim.payload["model"]]))
        study.connection.commit()
        yield study


def test_table_4_has_the_known_shares_and_statsmodels_intervals(judged):
    first, second = report_of(judged)["models"]
    assert [share["value"] * 12 for share in first["shares"].values()] == pytest.approx([7, 5, 4])
    assert second["shares"]["all_good"]["interval"] == pytest.approx(
        proportion_confint(11, 12, method="beta")
    )
    assert not first["differences"]
    assert second["differences"]["all_good"]["value"] == pytest.approx(7 / 12)
    assert second["differences"]["all_good"]["adjusted_p"] < 0.01


def test_the_baseline_can_be_chosen(judged):
    first, _ = report_of(judged, "--baseline", I.upper())["models"]
    assert first["differences"]["all_good"]["value"] == pytest.approx(-7 / 12)
    with pytest.raises(UserError, match=f"from: {A}, {I}"):
        report_of(judged, "--baseline", "Z")


def test_what_was_typed_is_broken_down(judged):
    assert [group["judgements"] for group in report_of(judged)["actions"]] == [2, 6, 12, 0, 4]


def test_automatic_metrics_are_found_where_evaluate_puts_them(judged):
    table = judged.settings.evaluation
    assert "No automatic metrics" in report_of(judged)["notes"][-1]
    quick = ("--splits", "test", "--limit", 4, "--generate", 2, "--max-new-tokens", 8, "--json")
    results = json.loads(output_of("evaluate", *table.models, "--tasks", table.tasks, *quick))
    first, second = report_of(judged)["models"]
    expected = results["models"][1]["splits"]["test"]["game_narration_with_graph"]["metrics"]["perplexity"]
    assert second["automatic"]["Game perplexity, with graph"] == pytest.approx(expected["value"])
    assert (len(first["automatic"]), len(second["automatic"])) == (2, 4)


def test_scripted_judgements_are_never_called_human(judged):
    printed = output_of("judgements", "report", judged.folder)
    assert printed.startswith("Scripted judgements (Table 4)")
    assert "0.92 [0.62, 1.00]" in printed


def test_the_export_has_pseudonyms_and_no_names(judged, tmp_path):
    output_of("judgements", "export", judged.folder, "-o", tmp_path / "out.jsonl")
    text = (tmp_path / "out.jsonl").read_text("utf-8")
    rows = list(map(json.loads, text.splitlines()))
    assert "Script " not in text
    assert {row["worker"] for row in rows} == set(judged.column("SELECT pseudonym FROM workers"))
    assert Counter(row["mark"] for row in rows if row["model"] == A) == Counter(MARKS[A])
    assert all(row["scripted"] and "You find yourself in" in row["setting"] for row in rows)


def test_the_export_keeps_a_mark_but_not_the_personal_details_typed_with_it(tmp_path, tmp_path_factory):
    actions, path = ["wave", "write to ada@example.org", "shout @dragon"], tmp_path / "out.jsonl"
    with evaluation_study(tmp_path / "study", evaluation_table(tmp_path_factory, interactions=12)) as study:
        for action in actions:
            mark(study, narrated(study, "ada", action), "both")
    for options, kept in (([], actions[:1]), (["--false-alarm", "@dragon"], actions[::2])):
        output_of("judgements", "export", study.folder, "-o", path, *options)
        rows = map(json.loads, path.read_text("utf-8").splitlines())
        assert Counter((row["action"], row["narration"], row["mark"]) for row in rows) == Counter(
            (action, "Time passes.", "both") if action in kept else ("[…]", "[…]", "both")
            for action in actions
        )


def test_a_study_without_judgements_says_so_and_can_be_planned(study, tmp_path):
    for arguments in (["report"], ["export", "-o", tmp_path / "out.jsonl"]):
        with pytest.raises(UserError, match="no judgements"):
            output_of("judgements", *arguments, study.folder)
    changes = {"models": list("abc"), "tasks": "tasks", "reward_cents": 10}
    configure(study, budget__cap_cents=1, **{f"evaluation__{key}": value for key, value in changes.items()})
    plan = json.loads(output_of("judgements", "plan", study.folder, "--json"))
    assert plan["reward_cents"] == plan["each"] * 30 > 5000
