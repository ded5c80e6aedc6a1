"""What a study should owe, worked out apart from the product from what its people did."""

import math
from collections import Counter
from dataclasses import dataclass, field

ACCEPTED = ("approved", "set_aside")


@dataclass
class Batch:
    """A sitting. `end` is how its participant left Prolific, and `paid` what Prolific has paid for it."""

    submission: object
    work: list = field(default_factory=list)
    end: str = ""
    is_held: bool = False
    paid: int | None = None
    rejected_when_paid: int = 0


@dataclass
class Work:
    id: int
    name: str
    cents: int
    seconds: int
    batch: Batch | None = None
    decisions: list = field(default_factory=list)
    """Each is its number and verdict."""
    is_on_sheet: bool = False

    @property
    def verdict(self):
        return self.decisions[-1][1] if self.decisions else "pending"


@dataclass
class Bonus:
    name: str
    rate: int
    covers: list
    granted: int
    cents: int
    is_sent: bool = False


def lacking(work, rate):
    accepted = [one for one in work if one.verdict in ACCEPTED]
    return math.ceil(rate * sum(one.seconds for one in accepted) / 3600) - sum(one.cents for one in accepted)


class Books:
    def __init__(self):
        self.in_hand, self.late = {}, {}
        self.work, self.bonuses, self.batches = [], [], []

    def invited_cents(self):
        """By name and by whether it is reserved, owed or sent."""
        cents = Counter()
        for name, claim in [*self.in_hand.items(), *self.late.items()]:
            cents[name, "reserved"] += claim.reward_cents
        for one in self.work:
            if one.batch is None and one.verdict != "rejected":
                state = "sent" if one.is_on_sheet else "owed" if one.verdict in ACCEPTED else "reserved"
                cents[one.name, state] += one.cents
        for bonus in self.bonuses:
            cents[bonus.name, "sent" if bonus.is_sent else "owed"] += bonus.cents
        return +cents

    def shrink_or_restore_bonuses(self, name, spare):
        """Returns what the budget then has to spare."""
        theirs = [bonus for bonus in self.bonuses if bonus.name == name]
        for place, bonus in enumerate(theirs):
            if not bonus.is_sent:
                others = sum(one.cents for at, one in enumerate(theirs) if at < place or one.is_sent)
                cents = max(0, min(bonus.granted, lacking(bonus.covers, bonus.rate) - others))
                if cents - bonus.cents <= max(spare, 0):
                    spare, bonus.cents = spare - (cents - bonus.cents), cents
        return spare

    def pay_sittings(self, items, item_cents):
        for batch in self.batches:
            verdicts = [one.verdict for one in batch.work]
            if batch.paid is None and not batch.is_held and "pending" not in verdicts:
                accepted = sum(verdict in ACCEPTED for verdict in verdicts)
                is_whole = accepted and len(verdicts) == items and batch.end != "give_back"
                batch.paid = item_cents * (items if is_whole else accepted)
