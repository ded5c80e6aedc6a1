"""The forms that workers have open, kept so that each pause in their typing does not build one anew."""

import hashlib
from collections import OrderedDict

from pydantic import BaseModel

from useevents.collection.store.claims import Claim
from useevents.collection.workflow.questions import whole_form
from useevents.collection.workflow.stage import Stage
from useevents.frontends.forms import Checked, Form

MOST_KEPT = 1000


class OpenForm:
    def __init__(self, form: Form[BaseModel], payload_json: str) -> None:
        self.form, self.payload_json = form, payload_json
        self._latest: tuple[bytes, Checked[BaseModel]] | None = None

    def check(self, answers: object, request_body: bytes) -> Checked[BaseModel]:
        """What is submitted has usually just been checked."""
        digest = hashlib.sha256(request_body).digest()
        if self._latest is None or self._latest[0] != digest:
            self._latest = digest, self.form.check(answers)
        return self._latest[1]


class OpenForms:
    def __init__(self) -> None:
        self._kept: OrderedDict[str, OpenForm] = OrderedDict()

    def of(self, stage: Stage, claim: Claim) -> OpenForm:
        found = self._kept.pop(claim.key, None)
        # Erasure changes a payload.
        if found is None or found.payload_json != claim.payload_json:
            found = OpenForm(whole_form(stage, claim), claim.payload_json)
        if not stage.has_steps:
            self._kept[claim.key] = found
        if len(self._kept) > MOST_KEPT:
            self._kept.popitem(last=False)
        return found

    def close(self, claim: Claim) -> None:
        self._kept.pop(claim.key, None)
