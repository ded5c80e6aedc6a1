"""How long users wait for every command, dashboard page, form and documented Python call.

    python benchmarks/interfaces.py [--inputs FOLDER] [--only REGEX] [--events 100] [--seed 1]

Each is timed once, from a cold start, on a study of 100 events and on one of 10,000. The baseline is its
budget, in interface_list.py. `ratio` is the worst of them all, as budget over time taken.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from string import Formatter
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

import psutil

from benchmarks import interface_list as listed
from benchmarks.interface_inputs import Inputs, chosen_inputs
from benchmarks.interface_trial import Absent, Trial
from benchmarks.timing import Taken, time_command
from tests.support.researcher import Researcher, request
from tests.support.studies import CAREFUL, Server, configure
from useevents.cli.tables import print_table
from useevents.progress import note

SMALL, LARGE = 100, 10_000
ITEMS_PER_FORM = 5
LONGEST_SILENCE = 2
Timings = Iterator[tuple[str, listed.Budget, Taken]]

_TIMER = """
import json, sys, time
names = {}
for code in json.loads(sys.argv[1]):
    started = time.perf_counter(), time.process_time()
    exec(code, names)
    print(json.dumps([time.perf_counter() - started[0], time.process_time() - started[1]]))
"""


class Row(NamedTuple):
    name: str
    events: int
    budget: float
    taken: Taken

    @property
    def ratio(self) -> float:
        return self.budget / self.taken.seconds


def commands(trial: Trial, is_wanted) -> Timings:
    for line, budget in listed.COMMANDS.items():
        if not is_wanted(line):
            continue
        words = line.split()
        ending = words.pop() if words[-1] in (listed.TO_FILE, listed.UNTIL_READY) else None
        try:
            arguments = [word.format_map(trial) for word in words]
        except Absent as absent:
            note(f"Not timed, for want of {absent}: {line}")
            continue
        modes = {"to_file": ending == listed.TO_FILE, "until_ready": ending == listed.UNTIL_READY}
        yield line, budget, time_command(arguments, **modes)
        trial.for_one_command.close()


def served(trial: Trial, is_wanted) -> Timings:
    """Each page's first view after a start, and then a newcomer's work."""
    pages, forms = [*filter(is_wanted, listed.PAGES)], [*filter(is_wanted, listed.FORMS)]
    if not pages and not forms:
        return
    with Server(trial.opened) as server:
        researcher, process = Researcher(trial.opened), psutil.Process(server.process.pid)

        def timed(call, *arguments, **options):
            cpu, started = sum(process.cpu_times()[:2]), time.perf_counter()
            reply = call(*arguments, **options)
            return reply, Taken(time.perf_counter() - started, sum(process.cpu_times()[:2]) - cpu)

        for line in pages:
            method, path, *fields = line.split()
            body = {key: _value(trial, text) for key, _, text in (field.partition("=") for field in fields)}
            path = path.format_map(trial).removeprefix("/dashboard")
            reply, taken = timed(researcher.get if method == "GET" else researcher.post, path, **body)
            assert reply.status in (200, 303), (line, reply.text)
            yield " ".join(line.split()[:2]), listed.PAGES[line], taken
        for stage in dict.fromkeys(name.split()[0] for name in forms):
            for step, taken in _work(trial, server, stage, timed).items():
                if (name := f"{stage} form: {step}") in forms:
                    yield name, listed.FORMS[name], max(taken)


def _value(trial: Trial, text: str) -> object:
    [(_, name, _, _)] = Formatter().parse(text)
    return trial[name] if name else text


def _work(trial: Trial, server: Server, stage: str, timed) -> dict[str, list[Taken]]:
    access = {f"{name}__access": "open" if name == stage else "closed" for name in ("narration", "grounding")}
    configure(trial.opened, **access)
    time.sleep(1)  # For the server to take that up.
    worker, taken = server.worker(f"new at {stage}"), {"next item": [], "check": [], "submit": []}
    worker.next()  # Consent and the quiz.
    for _ in range(ITEMS_PER_FORM):
        task, seconds = timed(worker.next)
        if isinstance(task, str) and taken["submit"]:  # The small study has run out.
            break
        taken["next item"].append(seconds)
        # A draft is handed in as it stands.
        answers = CAREFUL.answers(task) if stage == "narration" else task["answers"] | {"valid": True}
        for step in ("check", "submit"):
            headers, body = {"Content-Type": "application/json"}, json.dumps({"answers": answers})
            reply, seconds = timed(request, server.url, "POST", task[f"{step}_url"], headers, body)
            assert reply.status == 200, reply.text
            taken[step].append(seconds)
    return taken


def calls(trial: Trial, is_wanted) -> Timings:
    """Those that give later ones their values are run, wanted or not."""
    wanted = [name for name in listed.CALLS if is_wanted(f"Python: {name}")]
    if not wanted:
        return
    names = [name for name, (code, _) in listed.CALLS.items() if name in wanted or re.match(r"\w+ = ", code)]
    names = names[: names.index(wanted[-1]) + 1]
    codes = [listed.with_imports(listed.CALLS[name][0].format_map(trial)) for name in names]
    ran = subprocess.run([sys.executable, "-c", _TIMER, json.dumps(codes)], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    for name, line in zip(names, ran.stdout.splitlines(), strict=True):
        if name in wanted:
            yield f"Python: {name}", listed.CALLS[name][1], Taken(*json.loads(line))


def measure(inputs: Inputs, only: str) -> Iterator[Row]:
    for timings in (commands, served, calls):
        with tempfile.TemporaryDirectory(dir=inputs.folder) as scratch, Trial(inputs, Path(scratch)) as trial:
            for name, budget, taken in timings(trial, re.compile(only).search):
                note(
                    f"{inputs.events:>6} events {taken.seconds:6.2f} s, CPU {taken.cpu_seconds:5.2f}  {name}"
                )
                yield Row(
                    name, inputs.events, budget.small if inputs.events <= SMALL else budget.large, taken
                )


def report(rows: list[Row]) -> None:
    rows.sort(key=lambda row: row.ratio)
    print_table(
        ["ratio", "seconds", "CPU", "budget", "events", "interface"],
        (
            [f"{row.ratio:.2f}", *(f"{s:.3f}" for s in row.taken[:2]), row.budget, row.events, row.name]
            for row in rows
        ),
    )
    summary = {
        "timed": len(rows),
        "over_budget": [f"{row.name} ({row.events})" for row in rows if row.ratio < 1],
        "without_progress": [row.name for row in rows if row.taken.silent_seconds > LONGEST_SILENCE],
        "ratio": round(rows[0].ratio, 2),
    }
    print(json.dumps(summary))


def main() -> None:
    with chosen_inputs(__doc__, (SMALL, LARGE)) as (sizes, only):
        rows = [row for inputs in sizes for row in measure(inputs, only)]
    if not rows:
        sys.exit(f"No interface matches {only}.")
    report(rows)


if __name__ == "__main__":
    main()
