"""Why a worker gets no work. Each cause has its own words."""

from dataclasses import dataclass, replace


@dataclass
class Refusal(Exception):
    """`temporary` refusals may lift by themselves, so their page looks again. `link` is a URL and a label."""

    cause: str
    title: str
    message: str
    status: int = 200
    temporary: bool = False
    link: tuple[str, str] | None = None


def bad_link() -> Refusal:
    message = "Check that you copied the whole link, or ask the researcher for a new one."
    return Refusal("bad_link", "This link is not valid", message, 403)


def revoked_link() -> Refusal:
    message = "The researcher has cancelled it. Ask them if you think that you should have a new one."
    return Refusal("revoked_link", "This link no longer works", message, 403)


def blocked() -> Refusal:
    message = "The researcher has ended your part in this study. Work that you submitted is still on record."
    return Refusal("blocked", "You cannot take more work", message, 403)


def not_allowlisted() -> Refusal:
    message = "The remaining work is open only to people whom the researcher has put on an allowlist."
    return Refusal("not_allowlisted", "This work is by allowlist only", message, 403)


def closed() -> Refusal:
    return Refusal("closed", "This work is closed", "The researcher is not taking submissions at present.")


def cap_reached(cap: int) -> Refusal:
    message = f"Each person may submit up to {cap} of these, and you have. Thank you!"
    return Refusal("cap_reached", "You have done your share", message)


def failed_quiz() -> Refusal:
    message = "You did not pass the quiz in two tries, so this task is not open to you. Thank you for trying."
    return Refusal("failed_quiz", "The quiz was not passed", message, 403)


def out_of_budget() -> Refusal:
    message = "The study has reached its budget, so no new work can be paid for. Please look again later."
    return Refusal("out_of_budget", "The study is paused", message)


def no_work_yet() -> Refusal:
    message = "More may come as other people's work is checked."
    return Refusal("no_work_yet", "Nothing to do just now", message, temporary=True)


def work_has_come(url: str) -> Refusal:
    message = "Nothing is held for you until you take it."
    return Refusal("work_has_come", "Work has come", message, temporary=True, link=(url, "Take an item"))


def new_reward() -> Refusal:
    return Refusal("new_reward", "The pay has changed", "Open your link to see the new amount.")


def declined(url: str) -> Refusal:
    message = "You have not joined the study, and nothing more is asked of you. Thank you for considering it."
    return Refusal("declined", "You did not agree", message, link=(url, "Read it again"))


def finished_for_now(about_pay: str, url: str) -> Refusal:
    message = f"{about_pay} Your link brings you back whenever you like."
    return Refusal("finished", "Thank you for your work", message, link=(f"{url}/next", "Do another"))


def handed_in(url: str) -> Refusal:
    return Refusal(
        "handed_in", "Handed in", "This has been handed in, just as it is here.", 409, link=(url, "Continue")
    )


def earlier_version_handed_in(url: str) -> Refusal:
    message = (
        "An earlier version of this was handed in already, from this tab or another, and that one stands. "
        "Your changes since were not taken."
    )
    return Refusal("handed_in", "Handed in", message, 409, link=(url, "Continue"))


def complete() -> Refusal:
    return Refusal("complete", "The study is complete", "It has everything that it needs. Thank you!")


def unknown_work() -> Refusal:
    return Refusal("unknown_work", "This work is not yours", "This page does not belong to your link.", 404)


def sitting_over() -> Refusal:
    return Refusal(
        "sitting_over", "This sitting has ended", "Reload this page to see what is paid for it.", 409
    )


def most_telling(refusals: list[Refusal]) -> Refusal:
    """What to say when every stage refuses: a reason about this worker comes before one about the study."""
    general = ["no_work_yet", "complete", "closed"]
    telling = min(refusals, key=lambda reason: general.index(reason.cause) if reason.cause in general else -1)
    if not telling.temporary and any(reason.temporary for reason in refusals):
        later = "Another part of the study may have work for you later."
        return replace(telling, temporary=True, message=f"{telling.message} {later}")
    return telling
