"""Server-rendered pages. They hold no inline script or style, so `default-src 'self'` can be enforced."""

import re
from collections.abc import Callable, Iterable, MutableMapping
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

if TYPE_CHECKING:
    from jinja2 import Environment

STATIC_FOLDER = Path(__file__).parent / "static"
"""To be served at /static/."""

_QUOTED = re.compile(r"(“[^“”]*”|\{actor\})")


def keep_quoted(text: str) -> Markup:
    """Text as HTML in which a browser's translation spares {actor} and whatever is in “quotes”."""
    spared = Markup('<span translate="no">{}</span>')
    return Markup().join(spared.format(part) if n % 2 else part for n, part in enumerate(_QUOTED.split(text)))


@cache
def _templates() -> "Environment":
    # Imported here because it is slow to load, and most commands make no page.
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    class Templates(Environment):
        def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
            """Jinja's own ChainMap is slow to copy, which every template, import and include does."""
            return {**self.globals, **(d or {})}

    templates = Templates(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        cache_size=-1,
    )
    templates.filters["keep_quoted"] = keep_quoted
    # For a macro that reads nothing but its arguments.
    templates.filters["remembered"] = lru_cache(maxsize=1024, typed=True)
    return templates


def render(template: str, **context: object) -> str:
    return _templates().get_template(template).render(context)


@cache
def macro(template: str, name: str) -> Callable[..., Markup]:
    """For a small piece of HTML that is made often. It is much quicker to call than a template to render."""
    found: Callable[..., Markup] = getattr(_templates().get_template(template).module, name)
    return found


def printable_copy(title: str, pages: Iterable[tuple[str, str]]) -> str:
    """Rendered pages, each with its label, as one page in which nothing is folded away."""
    bodies = [(label, page.partition("<body>")[2].rpartition("</body>")[0]) for label, page in pages]
    unfolded = [(label, Markup(body.replace("<details", "<details open"))) for label, body in bodies]
    return render("printable.html", title=title, pages=unfolded)
