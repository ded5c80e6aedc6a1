"""Filling in the worker forms in a browser, by the labels that a person sees."""

import json
import re

from useevents.events import Grounding, Invalid, Narration
from useevents.frontends.grounding_answers import answers_for


def read_task(page):
    """The JSON that the form's page embeds."""
    return json.loads(page.locator("#task").text_content())


def choose(page, question, option):
    page.get_by_role("radiogroup", name=question).get_by_role("radio", name=option, exact=True).check()


def card(page, index):
    """The grounding form's controls for one object: the initial two, then the created ones."""
    return page.locator(".object").nth(index)


def press_submit(page):
    page.get_by_role("button", name="Submit").click()


def submit(page):
    """Submit, and wait for the page that follows."""
    with page.expect_navigation():
        press_submit(page)


def fill_narration(page, name, description, phrase, narration, offered=0):
    """Use the offered object at this position with an invented one. Returns the Narration to expect."""
    task = read_task(page)
    page.get_by_role("radiogroup", name="Pick an object").get_by_role("radio").nth(offered).check()
    page.get_by_label("Invent a second object").fill(name)
    page.get_by_label("Describe your object").fill(description)
    page.get_by_label("Write the action phrase").fill(phrase)
    page.get_by_label("Narrate what happens").fill(narration)
    return Narration(
        kind=task["kind"],
        primary=task["offered"][offered],
        secondary={"name": name, "description": description},
        phrase=phrase,
        narration=narration,
    )


def fill_grounding(page, record: Grounding | Invalid | None = None):
    """Change the draft until it says what `record` does, or with no record accept it as it is.

    Created objects are keyed new1, new2… in order.
    """
    choose(page, "make sense", "No" if isinstance(record, Invalid) else "Yes")
    if record is None:
        return
    if isinstance(record, Invalid):
        page.get_by_label("What is wrong with it?").fill(record.reason)
        return
    narration = Narration(**read_task(page)["narration"])
    answers = answers_for(record, narration)
    _pick(page, "held", record.held)
    choose(page, "outside context", "Yes" if record.uses_context else "No")
    alternate = page.get_by_label("Tell it again")
    if not alternate.is_visible():
        page.get_by_text("Another wording").click()
    alternate.fill(answers["alternate"])
    page.get_by_label("An onlooker sees").fill(record.external)
    for role in narration.objects:
        _set_attributes(page, f"{role}_required", answers[f"{role}_required"])
    if answers["objects"]:
        _set_objects(page, answers["objects"])


def _pick(page, name, value):
    page.locator(f"""[name="{name}"][value='"{value}"']""").check()


def _set_attributes(page, name, attributes):
    chips = page.locator(f'[data-chips="{name}"]')
    _click_all(chips.get_by_role("button", name=re.compile("^Remove")))
    for attribute in attributes:
        chips.get_by_role("button", name="+ Add").click()
        page.keyboard.insert_text(attribute)


def _click_all(buttons):
    for _ in range(buttons.count()):
        buttons.first.click()


def _set_objects(page, objects):
    _click_all(page.locator("[data-remove]"))
    for index, thing in enumerate(objects):
        if thing["fate"] == "created":
            page.get_by_role("button", name="Add a new object").click()
        else:
            card(page, index).get_by_label("Destroyed").set_checked(thing["fate"] == "destroyed")
    for index, thing in enumerate(objects):
        if thing["fate"] == "destroyed":
            continue
        card(page, index).get_by_label("Name", exact=True).fill(thing["name"])
        card(page, index).get_by_label("Looks now").fill(thing["description"])
        card(page, index).get_by_label("Ends up").select_option(thing["location"])
        _set_attributes(page, f"objects.{index}.gained", thing["gained"])
        for tick in page.locator(f'[data-lost="{index}"] input').all():
            tick.set_checked(tick.get_attribute("value") in thing["lost"])
