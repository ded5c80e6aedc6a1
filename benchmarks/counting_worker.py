"""A scripted worker who turns a draft into a reference in the grounding form, and counts what it takes.

It works from the top of the page down, in the released form or today's, and always takes the cheapest way.
A list costs two clicks. Text is mended a run of words at a time (a click or a drag, then its keys), or
selected and retyped, or first put back as the narrator wrote it. Of the clicks and keys, those
called prose go to the alternate narration, and to rewording the onlooker's line and drafted descriptions.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from playwright.sync_api import Page
from rapidfuzz.distance import Levenshtein

from useevents.events import ROLES

Answers = dict[str, Any]
TOPS = """(selectors) => selectors.map((selector) => {
  const found = document.querySelector(selector), control = found?.closest("select") ?? found;
  return control?.checkVisibility() ? control.getBoundingClientRect().top : null;
})"""


class Step(NamedTuple):
    selector: str
    """The step can be taken once this is on the page."""
    take: Callable[[], None]


def mending(old: str, new: str, clicks: int = 0, keys: int = 0) -> tuple[int, int]:
    words = new.split()
    runs = [op for op in Levenshtein.opcodes(old.split(), words).as_list() if op[0] != "equal"]
    # Neighbouring changes are one selection.
    starts = sum(not n or runs[n - 1][4] != op[3] or runs[n - 1][2] != op[1] for n, op in enumerate(runs))
    typed = sum(len(" ".join(words[op[3] : op[4]])) + (op[0] != "replace") for op in runs)
    return clicks + starts, keys + typed


class CountingWorker:
    def __init__(self, page: Page, released: bool) -> None:
        self.page, self.released = page, released
        self.counts: Counter[str] = Counter()
        self._scrolled_to = 0.0

    def correct(self, task: Answers, wanted: Answers) -> None:
        steps = list(self._steps(task, wanted))
        while steps:
            tops = self.page.evaluate(TOPS, [step.selector for step in steps])
            _, first = min((top, n) for n, top in enumerate(tops) if top is not None)
            steps.pop(first).take()
        self._click("[type=submit]")

    def _reach(self, selector: str) -> None:
        script = "(one) => (one.scrollIntoView({block: 'nearest'}), scrollY / innerHeight)"
        screens = self.page.eval_on_selector(selector, script)
        self.counts["screens"] += abs(screens - self._scrolled_to)
        self._scrolled_to = screens

    def _click(self, selector: str) -> None:
        self._reach(selector)
        self.page.click(selector, force=True)
        self.counts["clicks"] += 1

    def _clicking(self, selector: str) -> Step:
        return Step(selector, partial(self._click, selector))

    def _choosing(self, name: str, value: object) -> Step:
        return self._clicking(f"[name='{name}'][value='{json.dumps(value)}']")

    def _writing(self, name: str, old: str, new: str, original: str | None = None) -> Iterator[Step]:
        ways = [mending(old, new), (1, 1 + max(1, len(new)))]
        if original is not None:
            # One button today; a triple click, copy, a click, select all and paste in the released form.
            ways.append(mending(original, new, *((2, 3) if self.released else (1, 0))))
        clicks, keys = min(ways, key=sum)

        def write() -> None:
            self._reach(f"[name='{name}']")
            self.page.fill(f"[name='{name}']", new)
            self.counts.update(clicks=clicks, keys=keys)
            if name == "alternate" or (old and not name.endswith("name")):
                self.counts.update(prose_clicks=clicks, prose_keys=keys)

        if old != new:
            yield Step(f"[name='{name}']", write)

    def _list(self, name: str, old: list[str], new: list[str]) -> None:
        chips = f"[data-chips='{name}']"
        for index in reversed([n for n, attribute in enumerate(old) if attribute not in new]):
            self._click(f"{chips} > :nth-child({index + 1}) button")
        for number, attribute in enumerate(a for a in new if a not in old):
            if number:
                self.page.keyboard.press(",")
            else:
                self._click(f"{chips} > button")
            self.page.keyboard.insert_text(attribute)
            self.counts["keys"] += len(attribute) + bool(number)

    def _needs(self, index: int, drafted: Answers, wanted: Answers) -> None:
        name = f"{ROLES[index]}_required"
        self._list(name, drafted[name], wanted[name])
        for tick in self.page.locator(f"[data-lost='{index}']:visible input").all():
            if tick.is_checked() != (tick.input_value() in wanted["objects"][index]["lost"]):
                self._click(f"[data-lost='{index}'] [value={json.dumps(tick.input_value())}]")

    def _steps(self, task: Answers, wanted: Answers) -> Iterator[Step]:
        drafted = task["answers"]
        for name in ("valid", "held", "uses_context"):
            if drafted[name] != wanted[name]:
                yield self._choosing(name, wanted[name])
        if wanted["alternate"] and not drafted["alternate"] and not self.released:
            self.counts["prose_clicks"] += 1
            yield self._clicking("#retelling > summary")
        for name in ("alternate", "external"):
            yield from self._writing(name, drafted[name], wanted[name])
        for index, role in enumerate(ROLES):
            chips = f"[data-chips='{role}_required']"
            if wanted["objects"] and wanted["objects"][index]["fate"] != "destroyed":
                # Its ticks come only once the object is kept.
                chips = f"body:has([name='objects.{index}.location']:not([hidden] *)) {chips}"
            yield Step(chips, partial(self._needs, index, drafted, wanted))
        for index in reversed(range(len(wanted["objects"]), len(drafted["objects"]))):
            remove = (
                f"[data-remove-object='{index}']"
                if self.released
                else f"[data-object='{index}'] [data-remove]"
            )
            yield Step(
                f"body:not(:has([name='objects.{index + 1}.name'])) {remove}", partial(self._click, remove)
            )
        for index, thing in enumerate(wanted["objects"]):
            before = task["narration"][ROLES[index]] if index < len(ROLES) else {}
            old = drafted["objects"][index] if index < len(drafted["objects"]) else None
            yield from self._object(index, old, thing, before)

    def _add(self, name: str) -> None:
        self._click("#add-object")
        self.page.keyboard.insert_text(name)
        self.counts["keys"] += len(name)

    def _object(self, index: int, old: Answers | None, new: Answers, before: Answers) -> Iterator[Step]:
        path = f"objects.{index}"
        if old is None:
            yield Step("#add-object", partial(self._add, new["name"]))
            old = {"name": new["name"], "description": "", "location": "", "gained": []}
        elif self.released and old["fate"] != new["fate"]:
            yield self._choosing(f"{path}.fate", new["fate"])
        elif (old["fate"] == "destroyed") != (new["fate"] == "destroyed"):
            yield self._clicking(f"[data-object='{index}'] [data-destroyed]")
        if new["fate"] == "destroyed":
            return
        if new["fate"] != "kept" or not self.released:
            yield from self._writing(f"{path}.name", old["name"], new["name"])
        yield from self._writing(
            f"{path}.description", old["description"], new["description"], before.get("description")
        )
        if old["location"] != new["location"]:
            places = f"[name='{path}.location']"
            yield Step(
                f"{places} [value='{new['location']}']", partial(self._select, places, new["location"])
            )
        gained = f"{path}.gained"
        if old["gained"] != new["gained"]:
            yield Step(f"[data-chips='{gained}']", partial(self._list, gained, old["gained"], new["gained"]))

    def _select(self, selector: str, value: str) -> None:
        self._reach(selector)
        self.page.select_option(selector, value)
        self.counts["clicks"] += 2
