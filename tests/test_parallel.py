"""Long jobs in helper processes."""

import multiprocessing
import os
import time
from pathlib import Path

import pytest

from useevents import parallel
from useevents.parallel import head_start, mapped, meanwhile


@pytest.fixture(autouse=True)
def one_helper(monkeypatch):
    monkeypatch.setattr(parallel, "_helpers", 1)


def wait_for(path):
    while not path.exists():
        time.sleep(0.01)


def meet(job: tuple[Path, Path]) -> int:
    own, other = job
    own.touch()
    wait_for(other)
    return os.getpid()


def test_the_caller_takes_the_jobs_that_no_helper_has_begun(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    with meanwhile(meet, [(first, second), (second, first)]) as results:
        wait_for(first)
        helper, own = results
    assert helper != own == os.getpid()


def test_an_interruption_does_not_wait_for_the_helpers(tmp_path):
    job = tmp_path / "begun", tmp_path / "never"
    with pytest.raises(KeyboardInterrupt), meanwhile(meet, [job, job]):
        wait_for(job[0])
        raise KeyboardInterrupt
    assert not multiprocessing.active_children()


def test_helpers_start_early_for_a_large_file_only_and_then_do_the_work(tmp_path):
    (path := tmp_path / "file").write_bytes(b"small")
    with head_start(abs, path):
        assert not multiprocessing.active_children()
    path.write_bytes(bytes(2 << 20))
    with head_start(abs, path) as started:
        assert multiprocessing.active_children()
        assert list(mapped(abs, range(-9, 0), 1, started)) == [*range(9, 0, -1)]
    assert not multiprocessing.active_children()


def test_a_job_too_deep_to_send_is_done_by_the_caller():
    deep = []
    for _ in range(20_000):
        deep = [deep]
    with meanwhile(len, [deep]) as results:
        time.sleep(0.2)  # For it to be dealt.
        assert list(results) == [1]
