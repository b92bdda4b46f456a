"""Starting a system's process, and calling it."""

import json
import os
import subprocess
import sys
import tempfile
import venv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.peers.systems import SYSTEMS
from benchmarks.replying import ONE_THREAD

ROOT = Path(__file__).parents[2]
QUIET = {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}

Call = Callable[..., Any]
"""Takes the name of one of `Worker`'s methods, and its arguments."""


@cache
def interpreter(name: str, environments: Path) -> Path:
    """Ours, or that of the system's own environment, which is made when it is first needed."""
    if not SYSTEMS[name].apart:
        return Path(sys.executable)
    python = environments.absolute() / name / "bin" / "python"
    if not python.exists():
        venv.create(environments / name, with_pip=True, symlinks=True)
    install = [python, "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "packaging"]
    subprocess.run([*install, *SYSTEMS[name].needs], stdout=sys.stderr, check=True)
    return python


@contextmanager
def started(name: str, environments: Path, one_thread: bool = True) -> Iterator[Call]:
    """On the cores that the caller has. What it leaves in its temporary folder is deleted."""
    command = [interpreter(name, environments), "-m", "benchmarks.peers.worker", name]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with tempfile.TemporaryDirectory() as scratch:
        variables = os.environ | QUIET | (ONE_THREAD if one_thread else {}) | {"TMPDIR": scratch}
        with subprocess.Popen(command, cwd=ROOT, env=variables, text=True, **pipes) as process:

            def call(*method_and_arguments: object) -> Any:
                print(json.dumps(method_and_arguments, default=str), file=process.stdin, flush=True)
                if not (answer := process.stdout.readline()):
                    raise SystemExit(f"{name} failed in {method_and_arguments[0]}")
                return json.loads(answer)

            yield call
