"""The researcher's dashboard."""

import hmac

from aiohttp import web

from useevents.collection.study import Study


def dashboard_path(study: Study) -> str:
    """The link that lets the researcher in."""
    return f"/dashboard?token={hmac.new(study.secret.encode(), b'dashboard', 'sha256').hexdigest()[:32]}"


def attach_dashboard(app: web.Application) -> None:
    pass
