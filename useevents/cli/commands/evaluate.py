"""`evaluate`: trained models, any system's predictions, and language models with a few worked examples."""

from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from useevents.cli.commands.pay import require_yes, yes_option
from useevents.cli.group import ANY_PATH, EXISTING_FILE, EXISTING_FOLDER, cli, json_option
from useevents.cli.training_options import (
    device_option,
    evaluation_options,
    evaluation_settings,
    report_folder,
    settings_from,
)
from useevents.errors import UserError
from useevents.progress import note, working
from useevents.training.models.run_record import EvaluationSettings, read_record
from useevents.training.tasks.catalogue import DEFAULT_BUDGET, DEFAULT_MODEL

if TYPE_CHECKING:
    from useevents.grounding.settings import DrafterSettings
    from useevents.training.evaluation.scores import ModelScores
    from useevents.training.tasks.folder import TaskFolder

_ENDPOINT_OPTIONS = (
    *("base_url", "api_key_env", "input_price", "output_price"),
    *("reasoning_effort", "concurrency", "timeout_seconds"),
)


@cli.command()
@click.argument("models", metavar="[MODEL]...", nargs=-1, type=EXISTING_FOLDER)
@click.option("--tasks", type=EXISTING_FOLDER, required=True, help="The folder that 'tasks build' wrote.")
@click.option(
    "--predictions", type=EXISTING_FILE, multiple=True, help="Lines of id and prediction, from any system."
)
@click.option(
    "-o",
    "--output",
    type=ANY_PATH,
    help="The report's folder.  [default: evaluation, in the first MODEL or else here]",
)
@evaluation_options
@click.option(
    "--batch-size", type=click.IntRange(min=1), default=16, show_default=True, help="Affects speed only."
)
@device_option
@click.option("--llm", metavar="NAME", help="A decoder-only model to run here, or a model at --base-url.")
@click.option(
    "--shots", type=click.IntRange(0, 32), default=4, show_default=True, help="Its worked examples."
)
@click.option(
    "--budget", type=click.IntRange(min=1), help="Tokens in its inputs.  [default: MODEL's, or 1024]"
)
@click.option("--base-url", help="An OpenAI-compatible endpoint, such as https://api.openai.com/v1.")
@click.option("--api-key-env", help="The variable with its key.  [default: OPENAI_API_KEY, for OpenAI only]")
@click.option("--input-price", metavar="PRICE", help="Of a million input tokens.")
@click.option("--output-price", metavar="PRICE", help="Of a million output tokens.")
@click.option("--reasoning-effort", help="How long it may think, such as low.")
@click.option("--concurrency", type=int, help="Requests under way at once.  [default: 8]")
@click.option("--timeout-seconds", type=float, help="For each answer.  [default: 120]")
@yes_option
@json_option
def evaluate(
    models: tuple[Path, ...], tasks: Path, predictions: tuple[Path, ...], output: Path | None, **options: Any
) -> None:
    """Score models, predictions or an LLM on held-out examples, and compare each with the first."""
    from useevents.cli.tables import print_tables
    from useevents.training.evaluation.results import compare
    from useevents.training.evaluation.tables import LEGEND, all_tables, coverage_table
    from useevents.training.tasks.folder import TaskFolder

    if not (models or predictions or options["llm"]):
        raise UserError("There is nothing to score. Give a MODEL folder, --predictions or --llm.")
    settings, endpoint, folder = evaluation_settings(options), _endpoint(options), TaskFolder(tasks)
    options["device"] = options["device"] or "auto"
    budgets = [read_record(model).budget for model in models]
    # Beside a model, predictions are scored on the examples that it answers, so that differences are paired.
    chose = models or options["llm"] or options["generate"] is not None
    limit = min(settings.generate, settings.limit) if chose else options["limit"]
    scores = {path: _of_file(path, folder, settings, limit) for path in predictions}
    output = report_folder(output or (models[0] if models else Path()) / "evaluation")
    of_llm = {}
    if name := options["llm"]:
        options["budget"] = options["budget"] or (budgets or [DEFAULT_BUDGET])[0]
        tokenizer = str(models[0]) if models else DEFAULT_MODEL
        of_llm[name] = [_of_llm(folder, settings, endpoint, tokenizer, output, options)]
    scores = {model: _of_model(model, folder, settings, options) for model in dict.fromkeys(models)} | scores
    names_differ = len({*of_llm, *(path.absolute().name for path in scores)}) == len(scores) + len(of_llm)
    named = {
        path.absolute().name if names_differ else str(path.absolute()): [found]
        for path, found in scores.items()
    }
    with working("Writing the report"):
        from useevents.training.evaluation.report import write_report

        results = compare(named | of_llm)
        write_report(results, output, with_paper=False)
    if options["as_json"]:
        click.echo(results.model_dump_json())
        for model in results.models:
            if found := model.coverage:
                note(f"{model.name}: {len(found.missing):,} missing, {len(found.unknown):,} unknown ids.")
    else:
        tables = [table for split in results.splits for table in all_tables(results, split, with_paper=False)]
        print_tables([*tables, *coverage_table(results)], [LEGEND])


@working("Scoring the predictions")
def _of_file(
    path: Path, tasks: "TaskFolder", settings: EvaluationSettings, limit: int | None
) -> "ModelScores":
    from useevents.training.evaluation.predictions import read_predictions, score_predictions

    scores = score_predictions(predictions := read_predictions(path), tasks, settings, limit)
    if not any(scores.splits.values()):
        assert scores.coverage
        raise UserError(
            f"{path} answers none of the {scores.coverage.expected:,} chosen examples. "
            f"Of its {len(predictions):,} ids, {len(scores.coverage.unknown):,} are unknown to {tasks.path}. "
            "Check --tasks and --splits against the 'tasks render' that gave them."
        )
    return scores


@working("Loading the model")
def _of_model(
    path: Path, tasks: "TaskFolder", settings: EvaluationSettings, options: dict[str, Any]
) -> "ModelScores":
    from useevents.training.evaluation import scoring
    from useevents.training.models.world_model import WorldModel

    note(f"Evaluating {path}.")
    return scoring.evaluate(WorldModel(path, options["device"]), tasks, settings, options["batch_size"])


@working("Preparing the LLM")
def _of_llm(
    tasks: "TaskFolder",
    settings: EvaluationSettings,
    endpoint: "DrafterSettings | None",
    tokenizer: str,
    output: Path,
    options: dict[str, Any],
) -> "ModelScores":
    from useevents.training.evaluation.few_shot import Exam
    from useevents.training.tasks.tokens import load_tokenizer, token_counter

    exam = Exam(
        tasks, settings, options["shots"], options["budget"], token_counter(load_tokenizer(tokenizer))
    )
    if not exam.prompts:
        raise UserError("An LLM is scored on its answers alone, and none is asked for. Raise --generate.")
    if not endpoint:
        from useevents.training.evaluation.decoder_answers import DecoderAnswers

        model = DecoderAnswers(options["llm"], options["device"], settings.max_new_tokens)
        return exam.marked(model.answers(exam.prompts, options["batch_size"]))

    from useevents.training.evaluation.endpoint_answers import EndpointAnswers

    source = EndpointAnswers(endpoint, output)
    if due := source.unanswered(exam.prompts):
        most = source.most_cost(due).quantize(Decimal("0.01"), "ROUND_UP")
        note(
            f"{len(due):,} requests to {endpoint.model} at {endpoint.base_url}. "
            f"At your prices they cost at most {most:,}."
        )
        require_yes("Send them?", options["yes"])
    return exam.marked(source.answers(exam.prompts))


def _endpoint(options: dict[str, Any]) -> "DrafterSettings | None":
    from useevents.grounding.settings import DrafterSettings

    given = {name: options[name] for name in _ENDPOINT_OPTIONS if options[name] is not None}
    if not given:
        return None
    if not (options["llm"] and options["base_url"]):
        raise UserError("An endpoint needs both --base-url and, as --llm, its name for the model.")
    given["base_url"] = given["base_url"].rstrip("/")
    fixed = {
        "backend": "openai",
        "model": options["llm"],
        "max_tokens": evaluation_settings(options).max_new_tokens,
    }
    return settings_from(DrafterSettings, given | fixed)
