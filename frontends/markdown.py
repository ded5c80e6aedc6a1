"""A researcher's Markdown as HTML that is safe to show. HTML in it stays text."""

from markdown_it import MarkdownIt
from markupsafe import Markup

# An indented paragraph is prose here, and a picture would tell another site who is reading.
_MARKDOWN = MarkdownIt("js-default").disable(["code", "image"])


def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))
