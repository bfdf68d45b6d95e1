import asyncio
import os
import subprocess
import sys
import time

import psutil
import pytest

from irlsp.index.background import Background
from irlsp.index.workers import WorkerLostError
from tests.waiting import wait_until

PARENT = """
import os, sys, threading, time
from irlsp.index.workers import Worker
if sys.argv[1] == "threaded":
    threading.Thread(target=time.sleep, args=(600,), daemon=True).start()
busy, idle = Worker(), Worker()
busy.send(os.write, 1, b"noise")
busy.receive()
busy.send(time.sleep, 600)
idle.start()
print("ready", flush=True)
time.sleep(600)
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("kind", ["threaded", "single"])
def test_workers_keep_off_standard_output_and_die_with_their_parent(kind, tmp_path):
    (tmp_path / "socket.py").write_text("raise SystemExit('a file of the workspace was run')")
    command = [sys.executable, "-P", "-c", PARENT, kind]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONSAFEPATH"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=tmp_path, env=environment) as parent:
        try:
            assert parent.stdout.readline().strip() == b"ready"
            children = psutil.Process(parent.pid).children(recursive=True)
        finally:
            parent.kill()
    assert len(children) >= 2
    wait_until(lambda: all(map(has_ended, children)))


@pytest.fixture
def background():
    worker = Background()
    yield worker
    worker.close()


async def test_calls_share_one_process_and_their_errors_come_back(background):
    first, second = await asyncio.gather(background.run(os.getpid), background.run(os.getpid))
    with pytest.raises(ValueError, match="invalid literal"):
        await background.run(int, "x")
    assert first == second == await background.run(os.getpid) != os.getpid()


async def test_a_lost_process_fails_one_call_only(background):
    with pytest.raises(WorkerLostError):
        await background.run(os._exit, 1)
    assert await background.run(abs, -1) == 1


async def test_cancelling_ends_a_long_call_and_spares_the_next(background):
    first = await background.run(os.getpid)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(background.run(time.sleep, 600), 1)
    assert await asyncio.wait_for(background.run(os.getpid), 60) != first
    assert not psutil.pid_exists(first)


async def test_closing_does_not_wait_for_a_long_call(background):
    process = await background.run(os.getpid)
    call = asyncio.ensure_future(background.run(time.sleep, 600))
    await asyncio.sleep(0.2)
    background.close()
    (error,) = await asyncio.gather(call, return_exceptions=True)
    assert isinstance(error, WorkerLostError | asyncio.CancelledError)
    assert not psutil.pid_exists(process)
