"""A job's shards as tasks of any executor.

A task writes only into a folder of its own, and returns that folder's files. So one
that dies leaves nothing behind, and one that runs twice is counted once.
"""

from __future__ import annotations

import os
import uuid
import warnings
from concurrent.futures import Executor, Future, as_completed
from pathlib import Path
from typing import Any

from ._errors import Error, HalmarkWarning
from ._process import Progress, command, execute, progress_line, scratch
from ._result import Result
from ._values import words

Files = dict[str, bytes]
Flags = dict[str, Any]
Done = tuple[Result, Files]

# Only the merge has all the candidates that these need.
OF_THE_MERGE = ["output_module", "output_defines", "across_dims", "report"]


def tune_shards(
    executor: Executor, count: int, flags: Flags, progress: Progress, wants_page: bool
) -> Result:
    each = {key: it for key, it in flags.items() if key not in OF_THE_MERGE}
    with scratch() as folder:
        found = _gather(executor, ["tune"], each, count, progress)
        _import([it[1] for it in found], folder, [f"--tuning_cache={folder}/c.json"])
        joined = {it.name: it.read_bytes() for it in folder.glob("c.*json")}
        # The workers have the device, which this machine may lack.
        merge = {**flags, "shard": "merge"}
        with progress_line(progress) as show:
            show("merging the shards")
            task = _submit(executor, ["tune"], merge, joined, wants_page)
            result, files = task.result()
        _warn(result)
        own = {"tuning_cache": flags.get("tuning_cache"), "replace": True}
        _import([files], folder, list(words(own, folder)))
    return result


def record_shards(
    executor: Executor, count: int, flags: Flags, progress: Progress
) -> Result:
    merging = ["database_path", "update_mode", "dry_run"]
    each = {key: it for key, it in flags.items() if key not in merging}
    found = _gather(executor, ["db", "record"], each, count, progress)
    with scratch() as folder:
        own = words({it: flags.get(it) for it in merging}, folder)
        folders = [_write(it[1], folder) for it in found if it[1]]
        return Result(markdown=command(["db", "merge", *map(str, folders), *own]))


def _gather(
    executor: Executor, name: list[str], flags: Flags, count: int, progress: Progress
) -> list[Done]:
    if count < 1:
        raise ValueError("shards must be at least 1")
    shards = [{**flags, "shard": f"{it + 1}/{count}"} for it in range(count)]
    tasks = [_submit(executor, name, it, {}, False) for it in shards]
    try:
        with progress_line(progress) as show:
            for done, task in enumerate(as_completed(tasks), 1):
                _warn(task.result()[0])
                show(f"{done} of {count} shards have ended")
    finally:
        for task in tasks:
            task.cancel()
    return [it.result() for it in tasks]


def _submit(
    executor: Executor, name: list[str], flags: Flags, files: Files, wants_page: bool
) -> Future[Done]:
    # Dask would take a task with the same arguments for one that it has done.
    task = (name, flags, files, wants_page, os.getcwd(), uuid.uuid4())
    return executor.submit(_Task(*task))


class _Task:
    """An object, since Dask would look into plain arguments for its own keys."""

    def __init__(self, *parts: Any) -> None:
        self.parts = parts

    def __call__(self) -> Done:
        name, flags, files, wants_page, working_folder, _ = self.parts
        if not os.path.isdir(working_folder):
            raise Error("file", f"a worker lacks {working_folder}; share that folder")
        with scratch() as folder:
            own = _write(files, folder)
            place = {"tuning_cache": own / "c.json"}
            place = place if name == ["tune"] else {"database_path": own}
            result = execute(
                name, {**flags, **place}, False, wants_page, working_folder
            )
            written = [it for it in own.iterdir() if it.suffix in (".json", ".csv")]
            return result, {it.name: it.read_bytes() for it in written}


def _write(files: Files, parent: Path) -> Path:
    folder = parent / uuid.uuid4().hex
    folder.mkdir()
    for name, contents in files.items():
        (folder / name).write_bytes(contents)
    return folder


def _import(caches: list[Files], folder: Path, target: list[str]) -> None:
    if files := [str(it) for each in caches for it in _write(each, folder).iterdir()]:
        command(["cache", "import", *files, *target])


def _warn(result: Result) -> None:
    """A warning that a worker raised stays there."""
    for doubt in result.cautions:
        warnings.warn(doubt, HalmarkWarning, stacklevel=2)
