"""A small fleet on this machine's emulators, which crawls some URLs and exports them: scripts/fleet-demo."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from emulators import emulators
from sitefold.cli.arguments import Parser
from sitefold.cli.main import COULD_NOT_GO_ON, run_command
from sitefold.cli.terminal import say
from sitefold.library.fleet_export import check_replaceable
from sitefold.model.errors import CrawlError
from sitefold.model.wording import counted

_DESCRIPTION = """Start emulators for AWS and Redis on loopback, crawl with 2 crawler workers and 1 parsing worker,
export the pages, and stop it all. The URLs and all other options go to seed-loader."""
_ENTRY_POINTS = {
    "crawler": "main:main",
    "seed-loader": "fleet_seed:main",
    "crawler-worker": "fleet_worker:crawler_main",
    "parsing-worker": "fleet_worker:parsing_main",
}
_WORKERS = ("crawler-worker", "crawler-worker", "parsing-worker")


def command_for(program: str) -> list[str]:
    """One of our commands under this very Python, whatever PATH holds."""
    module, function = _ENTRY_POINTS[program].split(":")
    return [sys.executable, "-P", "-c", f"from sitefold.cli.{module} import {function}; {function}()"]


def run(words: list[str]) -> int:
    parser = Parser("fleet-demo", _DESCRIPTION, usage="fleet-demo URL... [--output DIR] [seed-loader's options]")
    parser.add_argument(
        "--output", default="output-fleet", metavar="DIR", help="where the pages go (default: %(default)s)"
    )
    parser.add_argument("--fresh", action="store_true", help="replace another crawl in that folder")
    arguments, seed_words = parser.parse_known_args(words)
    if not seed_words:
        parser.error("give a start URL, as in: fleet-demo example.com")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the emulators are stopped too
    with emulators() as servers:
        say(f"Emulators on 127.0.0.1: AWS at port {servers.aws.port}, Redis at port {servers.redis.port}.")
        environment = servers.environment(os.environ)

        def step(program: str, *words: str) -> int:
            return subprocess.run([*command_for(program), *words], env=environment).returncode

        if status := step("crawler", "fleet", "init") or step("seed-loader", *seed_words):
            return status
        if not arguments.fresh:  # now, since the crawl goes with the emulators
            report = subprocess.check_output([*command_for("crawler"), "fleet", "status", "--json"], env=environment)
            check_replaceable(Path(arguments.output), json.loads(report)["start_urls"])
        _run_workers(environment)
        status = step("crawler", "fleet", "export", "--output", arguments.output, *["--fresh"] * arguments.fresh)
    if status != COULD_NOT_GO_ON:
        say(f"The emulators are stopped. Now try: crawler search QUERY --output {shlex.quote(arguments.output)}")
    return status


def _run_workers(environment: Mapping[str, str]) -> None:
    with ExitStack() as stack:
        readers = stack.enter_context(ThreadPoolExecutor(len(_WORKERS)))
        workers, summaries = [], []
        for program in _WORKERS:
            command = [*command_for(program), "--until-done"]
            worker = subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, encoding="utf-8")
            stack.callback(worker.wait)
            stack.callback(worker.kill)
            workers.append(worker)
            summaries.append(readers.submit(_retell_log, program, worker.stderr or ()))
        while (statuses := {worker.poll() for worker in workers}) != {0}:
            if any(statuses):
                raise CrawlError("a worker failed; the lines above say why")
            time.sleep(0.1)
        say("The workers are done:", *(summary.result() for summary in summaries))


def _retell_log(worker: str, log: Iterable[str]) -> str:
    """A worker logs JSON, which is for programs. Return a line that sums its work up."""
    summary = ""
    for line in log:
        match json.loads(line) if line.startswith("{") else None:
            case {"event": "stopped", "jobs": jobs, "aws_calls": calls}:
                summary = f"{counted(sum(jobs.values()), 'job')}, {counted(sum(calls.values()), 'request')} to AWS"
            case {"event": event, "level": level, "time": _, **facts}:
                if level != "info" or "url" in facts:
                    say(f"  {event:<8} {'  '.join(str(fact) for fact in facts.values() if fact)}")
            case _:
                say(f"{worker}: {line.rstrip()}")
    return f"  {worker}: {summary}"


if __name__ == "__main__":
    sys.exit(run_command("fleet-demo", lambda: run(sys.argv[1:])))
