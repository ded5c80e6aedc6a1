"""The process that holds the local model: `python -m useevents.grounding.local_child MODEL MAX_TOKENS`."""

import os
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import TextIO

from useevents.events import one_line
from useevents.grounding.backend import Completion, Request
from useevents.grounding.local import Answer, Failure, Job
from useevents.grounding.small.adapters import adapter_folder

_NICENESS = 5
_MOST_AT_ONCE = 8


def _read_jobs(jobs: SimpleQueue[Job]) -> None:
    """Input ends when the parent does, however it died, and this process then ends whatever it is doing."""
    try:
        for line in sys.stdin.buffer:
            jobs.put(Job.model_validate_json(line))
    finally:
        os._exit(0)


def _serve(model: str, max_tokens: int, jobs: SimpleQueue[Job], parent: TextIO) -> None:
    from huggingface_hub.utils.tqdm import enable_progress_bars
    from transformers.utils.logging import disable_progress_bar, set_verbosity_error

    # A download shows its progress; reading the weights, which takes a moment, does not.
    disable_progress_bar()
    enable_progress_bars()
    set_verbosity_error()
    complete = _load(model, max_tokens)
    while True:
        batch = [jobs.get()]
        while len(batch) < _MOST_AT_ONCE and not jobs.empty():
            batch.append(jobs.get())
        for job, completion in zip(batch, complete([job.request for job in batch]), strict=True):
            print(Answer(number=job.number, completion=completion).model_dump_json(), file=parent, flush=True)


def _load(model: str, max_tokens: int) -> Callable[[list[Request]], list[Completion]]:
    if adapter := adapter_folder(model):
        from useevents.grounding.small.writer import SmallModel

        return SmallModel(adapter).complete
    from useevents.grounding.chat.instruct_model import InstructModel

    return InstructModel(model, max_tokens).complete


def give_way() -> None:
    """Let a server on the same machine come first. Call it before torch is imported."""
    os.nice(_NICENESS)
    # Threads that spin while they wait would take the processor from each other on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def main(model: str, max_tokens: int) -> None:
    give_way()
    # Whatever a library prints goes to standard error, and not among the answers.
    parent = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_read_jobs, args=[jobs], daemon=True).start()
    try:
        _serve(model, max_tokens, jobs, parent)
    except Exception as error:  # Loading a model fails in many ways, and the parent must hear of each.
        cause = one_line(str(error))[:200].rstrip(".") or type(error).__name__
        message = f"Cannot run the local model {model} ({cause}): check model under [drafter]."
        print(Failure(message=message).model_dump_json(), file=parent, flush=True)
    finally:
        # An ordinary exit would abort, since the other thread holds standard input's lock.
        os._exit(1)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
