"""The dashboard's pages about trained models: playing one, and what people made of them."""

import asyncio
import importlib
import secrets
from dataclasses import dataclass, field
from functools import cache
from typing import Any, cast

from aiohttp import web
from pydantic import Field

from useevents.collection.dashboard.site import Parameters, action, checked, dashboard_page, in_thread, view
from useevents.collection.stages.evaluation.models import (
    STARTER_ROOMS,
    model_folders,
    open_checkpoint,
    stored_setting,
)
from useevents.collection.stages.evaluation.stage import EvaluationStage
from useevents.collection.store.lineup import first_setting_of_each_room, judged_models
from useevents.collection.study.folder import Study
from useevents.collection.web.site import STAGES, STUDY, json_object
from useevents.errors import UserError
from useevents.events import MAX_PHRASE, Phrase
from useevents.training.play.game import Game, view_of
from useevents.training.play.rooms import Room, read_rooms, rooms_of
from useevents.training.tasks.recipes import RECIPES
from useevents.world.triples import graph

MAX_GAMES = 50
MAX_TURNS = 500
_starter_rooms = cache(read_rooms)


class Shown(Parameters):
    game: str = ""


class Start(Parameters):
    seat: str = Field(pattern=r"^\d{1,6}\.\d{1,6}$")
    """The positions of a room, and of a character in it."""


class Choices(Parameters):
    model: str
    graph: bool = True
    constrained: bool = True


class Move(Choices):
    game: str
    action: Phrase


class Baseline(Parameters):
    baseline: str | None = None


@dataclass
class _Table:
    """A game, and what was chosen for each of its turns."""

    game: Game
    seat: str
    choices: list[Choices] = field(default_factory=list)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


def attach_play(app: web.Application) -> None:
    tables: dict[str, _Table] = {}
    if judged_models(app[STUDY]):
        # Now, and not while the researcher waits for the page and workers for the server.
        importlib.import_module("useevents.collection.reports.judgement_tables")

    def start(study: Study, asked: Start) -> dict[str, Any]:
        room, character = map(int, asked.seat.split("."))
        rooms = [room for group in _rooms(study).values() for room in group]
        if room >= len(rooms) or character >= len(rooms[room].characters):
            raise UserError("There is no such room or character. Reload the page and choose again.")
        if len(tables) >= MAX_GAMES:
            del tables[next(iter(tables))]
        tables[key := secrets.token_hex(6)] = _Table(Game(rooms[room].start(character)), asked.seat)
        return {"game": key}

    async def move(request: web.Request) -> web.Response:
        asked = checked(Move, await json_object(request))
        if (table := tables.get(asked.game)) is None or len(table.choices) >= MAX_TURNS:
            raise UserError(
                f"This game has ended, with the server or after {MAX_TURNS} turns. Start another."
            )
        async with table.turn:
            await _play(app, table, asked)
        return web.json_response({})

    def show(study: Study, shown: Shown) -> str:
        return _play_page(study, shown.game, tables.get(shown.game))

    app.router.add_get("/dashboard/play", view(Shown, show))
    app.router.add_post("/dashboard/play/start", action(Start, start))
    app.router.add_post("/dashboard/play/move", move)
    app.router.add_get("/dashboard/play/judgements", view(Baseline, _judgements_page))


async def _play(app: web.Application, table: _Table, asked: Move) -> None:
    study = app[STUDY]
    folder = model_folders(study.folder, study.settings.evaluation).get(asked.model)
    if folder is None:
        raise UserError("That model is not in evaluation.models. Reload the page and choose again.")
    request = await in_thread(
        app,
        lambda _: open_checkpoint(folder).turn_request(
            table.game.setting, asked.action, graph=asked.graph, constrained=asked.constrained
        ),
    )
    models = cast(EvaluationStage, app[STAGES][EvaluationStage.name]).narrator.process
    table.game.advance(asked.action, *await models.answer(request))
    table.choices.append(asked)


def _rooms(study: Study) -> dict[str, list[Room]]:
    return {
        "held out": rooms_of(stored_setting(study, number) for number in first_setting_of_each_room(study)),
        "starter": _starter_rooms(starter=study.meta(STARTER_ROOMS) or "fantasy"),
    }


def _play_page(study: Study, key: str, table: _Table | None) -> str:
    context: dict[str, Any] = {"seat": "", "game": None, "ended": bool(key)}
    if table:
        _, world, actor, _ = setting = table.game.setting
        context = {
            "seat": table.seat,
            "game": key,
            "ended": False,
            "turns": list(zip(table.game.turns, table.choices, strict=False)),
            "chosen": table.choices[-1] if table.choices else None,
            "now": view_of(setting),
            "graph": graph(world, world[actor].container),
        }
    recipes = {name: model.recipe for name, model in judged_models(study).items()}
    # Whether each has ever seen a graph, which is then the default.
    models = {
        name: RECIPES[recipes.get(name, "I")].graph_dropout < 1 for name in study.settings.evaluation.names
    }
    rooms = [(group, room) for group, own in _rooms(study).items() for room in own] if models else []
    return dashboard_page(study, "play.html", models=models, rooms=rooms, most=MAX_PHRASE, **context)


def _judgements_page(study: Study, asked: Baseline) -> str:
    # Imported here because it brings in scipy, which serving otherwise does without.
    from useevents.collection.reports.judgement_report import judgement_report
    from useevents.collection.reports.judgement_tables import report_tables

    try:
        report = judgement_report(study, asked.baseline)
    except UserError as error:
        return dashboard_page(study, "judgements.html", report=None, why=str(error))
    return dashboard_page(study, "judgements.html", report=report, tables=report_tables(report))
