"""The process behind ModelProcess."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from useevents.errors import UserError
from useevents.events import one_line
from useevents.training.play.checkpoints import Request
from useevents.training.play.process import Reply


def _reply(request: Request, parent: BinaryIO) -> None:
    try:
        from useevents.training.play.answers import answer

        reply = Reply(texts=tuple(answer(request)))
    except UserError as error:
        reply = Reply(failure=str(error))
    except Exception as error:  # Whatever went wrong, someone is waiting to hear.
        cause = one_line(f"{type(error).__name__}: {error}")[:200]
        reply = Reply(failure=f"{request.folder} failed ({cause}). Try it with 'useevents play'.")
    parent.write(reply.model_dump_json().encode() + b"\n")
    parent.flush()


def main() -> None:
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # Spinning threads would starve the server.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library's prints must not pass for replies.
    model_thread = ThreadPoolExecutor(1)
    try:
        for line in sys.stdin.buffer:
            model_thread.submit(_reply, Request.model_validate_json(line), replies)
    finally:
        # Input ends when the parent dies, and nobody then wants the answer that is under way.
        os._exit(0)


if __name__ == "__main__":
    main()
