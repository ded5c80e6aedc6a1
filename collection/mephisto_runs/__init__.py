"""Our architect, blueprints and providers, and the runs launched with them."""

# First, so that every module here can import from mephisto.
import useevents.collection.mephisto_runs.importing  # noqa: F401
