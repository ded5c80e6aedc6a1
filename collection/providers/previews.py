"""Links to the preview. One names the listings that it shows, or none for what invited workers see."""

from collections.abc import Iterable

from itsdangerous import BadData, URLSafeSerializer

from useevents.collection.store.listings import Listing, listing_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow import refusal


def preview_path(study: Study, listings: Iterable[Listing] = ()) -> str:
    return f"/preview/{_signer(study).dumps([listing.id for listing in listings])}/consent"


def previewed_listings(study: Study, token: str) -> list[Listing]:
    try:
        return [listing_by_id(study, listing_id) for listing_id in _signer(study).loads(token)]
    except BadData:
        raise refusal.bad_link() from None


def _signer(study: Study) -> URLSafeSerializer:
    return URLSafeSerializer(study.secret, salt="preview")
