"""Collect USEEVENTS and train world models on them."""

import sys

# Here, ahead of every other import: serving, locking and syncing to disk rely on Unix.
if sys.platform == "win32":
    print("Error: On Windows, useevents needs WSL. Run 'wsl --install' and set it up there.", file=sys.stderr)
    raise SystemExit(2)
