"""The process that holds the local model: `python -m useevents.grounding.local_child MODEL MAX_TOKENS`."""

import os
import sys
import threading
from queue import SimpleQueue
from typing import TextIO

from useevents.events import one_line
from useevents.grounding.local import Answer, Failure, Job

_NICENESS = 5


def _read_jobs(jobs: SimpleQueue[Job]) -> None:
    """Input ends when the parent does, however it died, and this process then ends whatever it is doing."""
    try:
        for line in sys.stdin.buffer:
            jobs.put(Job.model_validate_json(line))
    finally:
        os._exit(0)


def _serve(model: str, max_tokens: int, jobs: SimpleQueue[Job], parent: TextIO) -> None:
    from huggingface_hub.utils.tqdm import enable_progress_bars
    from transformers.utils.logging import disable_progress_bar

    from useevents.grounding.decoding import Decoder

    # A download shows its progress; reading the weights, which takes a moment, does not.
    disable_progress_bar()
    enable_progress_bars()
    decoder = Decoder(model, max_tokens)
    while True:
        while not decoder.busy or not jobs.empty():
            job = jobs.get()
            decoder.add(job.number, job.request)
        for number, completion in decoder.step():
            print(Answer(number=number, completion=completion).model_dump_json(), file=parent, flush=True)


def main(model: str, max_tokens: int) -> None:
    os.nice(_NICENESS)
    # Threads that spin while they wait would take the processor from each other on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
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
