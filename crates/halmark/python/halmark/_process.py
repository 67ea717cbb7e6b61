"""One job in a child process."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ._errors import Error, HalmarkWarning
from ._result import Result
from ._values import words

#: A function for each line of progress, or whether to show it on stderr. By default
#: it is shown on a terminal and in a notebook.
Progress = Callable[[str], None] | bool | None

REGRESSION_STATUS = 3
WIDTH = 79


def binary() -> str:
    """The halmark command that was installed with this package."""
    packages = Path(__file__).parent.parent
    folders = [sysconfig.get_path("scripts"), str(packages / "bin")]
    # This covers an install for one user, and one into another prefix.
    folders[:0] = [str(it / "bin") for it in packages.parents[2:3]]
    folders += [str(packages.parent / "Scripts"), *os.get_exec_path()]
    if found := shutil.which("halmark", path=os.pathsep.join(folders)):
        return found
    raise Error("crashed", "the halmark command is missing; install the wheel again")


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="halmark-") as folder:
        yield Path(folder)


def command(arguments: list[str], folder: str | None = None) -> str:
    """Runs a command that takes no time, and returns what it prints."""
    ended = subprocess.run(
        [binary(), *arguments],
        check=False,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    if ended.returncode != 0:
        kind = "invalid_job" if ended.returncode == 2 else "file"
        raise Error(kind, ended.stderr.removeprefix("error: ").strip())
    return ended.stdout


@contextmanager
def progress_line(progress: Progress) -> Iterator[Callable[[str], None]]:
    if progress is None:
        progress = "ipykernel" in sys.modules or bool(
            sys.stderr and sys.stderr.isatty()
        )
    if progress is not True:
        yield progress or (lambda _: None)
        return
    width = 0

    def draw(text: str) -> None:
        nonlocal width
        if text or width:
            print(f"\r{text[:WIDTH]:{width}}\r", end="", file=sys.stderr, flush=True)
        width = len(text[:WIDTH])

    try:
        yield draw
    finally:
        draw("")


def execute(
    name: list[str],
    flags: Mapping[str, Any],
    progress: Progress,
    wants_page: bool = False,
    folder: str | None = None,
) -> Result:
    """Runs the command `name` with `flags`, in `folder`."""
    with scratch() as own, progress_line(progress) as show:
        page = flags.get("report") or (own / "page.html" if wants_page else None)
        line = [*name, *words({**flags, "report": page}, own), "--print_job"]
        job = own / "job.json"
        job.write_text(command(line, folder), encoding="utf-8")
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as said:
            lines, status = _wait(job, folder, said, show)
            said.seek(0)
            stderr = said.read().strip()
        last = {key: value for it in lines for key, value in it.items()}
        cautions = tuple(it["warning"] for it in lines if "warning" in it)
        for caution in cautions:
            warnings.warn(caution, HalmarkWarning, stacklevel=3)
        if error := last.get("error"):
            raise Error(error["kind"], error["message"], last.get("partial"))
        if "result" not in last:
            raise Error("crashed", f"halmark ended with status {status}\n{stderr}")
        if stderr:
            print(stderr, file=sys.stderr)
        result = Result(last["result"])
        result.failed = status == REGRESSION_STATUS
        told = ("note", "statistics")
        result.remarks = tuple(it[key] for it in lines for key in told if key in it)
        result.cautions = cautions
        if page and (saved := Path(folder or "", page)).is_file():
            result.page = saved.read_text(encoding="utf-8")
        return result


def _wait(
    job: Path, folder: str | None, stderr: IO[str], show: Callable[[str], None]
) -> tuple[list[dict[str, Any]], int]:
    child = subprocess.Popen(
        [binary(), "job", "--tied", job],
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
    )
    lines = []
    try:
        for text in child.stdout or []:
            # A plugin may print here too.
            line = json.loads(text) if text.startswith(b'{"') else {}
            if "progress" in line:
                show(line["progress"])
            else:
                lines.append(line)
        return lines, child.wait()
    finally:
        try:
            # A closed stdin cancels the job, which saves what it has finished.
            child.communicate()
        finally:
            child.kill()
            child.wait()
