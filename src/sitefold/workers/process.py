"""A worker process, and the two ways to start one. Tasks and results cross a socket, each behind its length.

This module leaves asyncio alone, so that the command can fork workers before it loads the rest of itself.
"""

import gc
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple, NoReturn

import msgspec

from sitefold.model.blobs import pack
from sitefold.model.pages import ConvertOptions, LearnTemplate, ParsePage, ScanOptions

LENGTH_BYTES = 4
_MAX_FORKED = 4  # others are spawned if the crawl ever keeps these busy
_NICENESS = 5

Work = list[ParsePage] | LearnTemplate  # is answered with a list of results


class Process(NamedTuple):
    channel: socket.socket
    kill: Callable[[], None]
    wait: Callable[[], int]  # gives its exit status; nothing may be called after it


def worker_count(setting: int | None) -> int:
    """`None` is one for each core that this process may use."""
    if setting is not None:
        return setting
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def framed(message: object) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(LENGTH_BYTES) + body


def spawn() -> Process:
    import subprocess

    ours, theirs = socket.socketpair()
    # -P keeps files in the working directory from standing in for modules.
    command = [sys.executable, "-P", "-m", __name__, str(os.getpid())]
    quiet = subprocess.DEVNULL
    with theirs:
        if sys.platform == "win32":  # a socket cannot be stdin there
            child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=quiet)
            with child.stdin as stdin, child.stdout as stdout:
                # In a venv, `child` is a launcher that starts Python, so the worker has to tell its own pid.
                pid = next((int(line) for line in stdout if line.strip().isdigit()), None)
                if pid is None:
                    raise OSError(0, f"it ended with status {child.wait()}")
                stdin.write(theirs.share(pid))
        else:
            child = subprocess.Popen(command, stdin=theirs.fileno(), stdout=quiet, stderr=quiet)
    return Process(ours, child.kill, child.wait)


def fork_early(count: int, *, eager: bool) -> list[Process]:
    """For a process that has no threads or open files yet. A fork shares what is loaded, and loads the rest meanwhile.

    Without `eager`, it waits for a page first. Only on Linux: the system libraries of macOS do not survive a fork.
    """
    forks: list[Process] = []
    wanted = min(count, _MAX_FORKED) if sys.platform == "linux" else 0
    if wanted and eager:
        import_module("turbohtml")  # once for all: the workers need it, and so does this process for a style sheet
    with suppress(OSError):  # then they are spawned, which reports the cause
        for index in reversed(range(wanted)):  # the spares first, while another core is still free for them
            forks.insert(0, _fork(forks, eager=eager and index == 0))
    return forks


def _fork(earlier: list[Process], *, eager: bool) -> Process:
    parent = os.getpid()
    ours, theirs = socket.socketpair()
    if not (pid := os.fork()):
        try:
            for channel in (ours, *(process.channel for process in earlier)):
                channel.close()
            for stream in (0, 1, 2):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            _serve(theirs, parent, eager=eager)
        finally:
            os._exit(1)
    theirs.close()

    def kill() -> None:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)

    def wait() -> int:
        with suppress(ChildProcessError):  # whoever started us may have had children reaped unasked
            return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        return -signal.SIGKILL

    return Process(ours, kill, wait)


def _serve(channel: socket.socket, parent: int, *, eager: bool) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    if sys.platform != "win32":
        # An idle worker sees its socket close when the parent dies. One that is stuck in a page needs this.
        signal.signal(signal.SIGALRM, lambda *_: os.getppid() == parent or os._exit(0))
        signal.setitimer(signal.ITIMER_REAL, 1, 1)
        # Every worker depends on the main process, which must not wait for a core behind them.
        with suppress(OSError):  # a sandbox may forbid it
            os.nice(_NICENESS)
    if not eager:  # a small crawl or a refresh may never need this worker
        channel.recv(1, socket.MSG_PEEK)
    gc.disable()  # all that loading makes is here to stay
    from sitefold.workers import tasks

    if eager:  # while the first page is on its way, load what that will need
        page = ParsePage("http://localhost/", "text/html", None, pack(b"<p>Ready."), ScanOptions(), ConvertOptions())
        tasks.run([page])
    gc.freeze()
    gc.enable()
    requests = channel.makefile("rb", buffering=65_536)
    decoder: msgspec.msgpack.Decoder[Work] = msgspec.msgpack.Decoder(Work)
    while length := int.from_bytes(requests.read(LENGTH_BYTES)):
        channel.sendall(framed(tasks.run(decoder.decode(requests.read(length)))))
    os._exit(0)


if __name__ == "__main__":
    if sys.platform == "win32":
        os.write(1, b"\n%d\n" % os.getpid())
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        _serve(socket.fromshare(sys.stdin.buffer.read()), int(sys.argv[1]), eager=True)
    else:
        _serve(socket.socket(fileno=0), int(sys.argv[1]), eager=True)
