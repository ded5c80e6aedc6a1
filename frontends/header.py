"""What the top of a worker's page says about where they stand."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Header:
    notes: Sequence[str] = ()
    """Such as the count of items, and the pay for this one."""
    account_url: str = ""
    receipt: str = ""
    note: str = ""
    """The researcher's, on an item that they sent back."""
    preview_pages: Sequence[tuple[str, str]] = ()
    """In a preview, the address and label of each of its pages."""
