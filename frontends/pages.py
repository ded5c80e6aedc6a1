"""Server-rendered pages. They hold no inline script or style, so `default-src 'self'` can be enforced."""

import re
from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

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

_QUOTED = re.compile(r"(“[^“”]*”|\{actor\})")


def keep_quoted(text: str) -> Markup:
    """Text as HTML in which a browser's translation spares {actor} and whatever is in “quotes”."""
    spared = Markup('<span translate="no">{}</span>')
    return Markup().join(spared.format(part) if n % 2 else part for n, part in enumerate(_QUOTED.split(text)))


_TEMPLATES.filters["keep_quoted"] = keep_quoted


def render(template: str, **context: object) -> str:
    return _TEMPLATES.get_template(template).render(context)


def printable_copy(title: str, pages: Iterable[tuple[str, str]]) -> str:
    """Rendered pages, each with its label, as one page in which nothing is folded away."""
    bodies = [(label, page.partition("<body>")[2].rpartition("</body>")[0]) for label, page in pages]
    unfolded = [(label, Markup(body.replace("<details", "<details open"))) for label, body in bodies]
    return render("printable.html", title=title, pages=unfolded)
