"""Our architect, blueprints and providers, and the runs launched with them.

The architect and its channel are in-process, so the only socket is the site's own. Each run keeps one blank
unit open. When a worker arrives, the study decides whether they may work and whether the quiz is due.
Mephisto then runs the onboarding, or makes an agent for that unit, and the study decides which piece of work
the agent stands for. Mephisto scans every unit of a run on each arrival and cannot resume a run, which is why
it holds neither the queue nor the results. If its files are lost, `serve` rebuilds them from study.db.
"""

# First, so that every module here can import from mephisto.
import useevents.collection.mephisto_runs.importing  # noqa: F401
