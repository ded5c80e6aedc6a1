"""Server-rendered pages. They hold no inline script or style, so `default-src 'self'` can be enforced."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

STATIC_FOLDER = Path(__file__).parent / "static"
"""To be served at /static/."""

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def render(template: str, **context: object) -> str:
    return _TEMPLATES.get_template(template).render(context)
