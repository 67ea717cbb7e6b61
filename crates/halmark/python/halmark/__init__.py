"""Tells where a compute program's time goes, why, and how to make it faster.

Keywords are the command line's flags. A list repeats its flag, a dict gives it once
for each NAME=VALUE, and a NumPy array may stand wherever a value does. Each call runs
halmark in a process of its own, so a kernel that crashes raises an Error.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from concurrent.futures import Executor
from os import PathLike
from typing import TYPE_CHECKING, Any

from ._errors import Error, HalmarkWarning
from ._iree import (
    BenchmarkResult,
    BenchmarkTimeoutError,
    BenchmarkToolError,
    benchmark_module,
)
from ._process import Progress, binary, execute, scratch
from ._result import Result
from ._shards import record_shards, tune_shards
from ._values import read_outputs

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = [
    "BenchmarkResult",
    "BenchmarkTimeoutError",
    "BenchmarkToolError",
    "Error",
    "HalmarkWarning",
    "Result",
    "benchmark",
    "benchmark_module",
    "binary",
    "compare",
    "explain",
    "record",
    "run",
    "tune",
]

File = str | PathLike[str]
Modules = File | Sequence[File]


def run(
    module: Modules,
    inputs: Sequence[Any] = (),
    *,
    progress: Progress = None,
    **flags: Any,
) -> list[NDArray[Any]]:
    """Calls a function once, and returns its results."""
    if "output" in flags:
        raise TypeError("run() returns the results, so it takes no `output`")
    with scratch() as folder:
        saved = folder / "outputs.npy"
        flags.update(module=module, input=inputs, output=f"+{saved}")
        result = execute(["run"], {**flags, "output_max_element_count": 0}, progress)
        return read_outputs(saved, result["outputs"])


def benchmark(
    module: Modules,
    inputs: Sequence[Any] = (),
    *,
    progress: Progress = None,
    **flags: Any,
) -> Result:
    """Times calls. With dispatch_statistics=True, each kernel has a row too."""
    # A page needs kernels' rows, and would make the calls slower to get them.
    shows_page = bool(flags.get("dispatch_statistics")) and _is_in_notebook()
    return execute([], dict(flags, module=module, input=inputs), progress, shows_page)


def explain(
    module: Modules,
    inputs: Sequence[Any] = (),
    *,
    progress: Progress = None,
    **flags: Any,
) -> Result:
    """Sets each layer and kernel against the device's peaks, and says what to try."""
    flags.update(module=module, input=inputs)
    return execute(["explain"], flags, progress, _is_in_notebook())


def compare(
    baseline: File,
    candidate: File,
    inputs: Sequence[Any] = (),
    *,
    progress: Progress = None,
    **flags: Any,
) -> Result:
    """Tells whether the candidate is faster. A finding of fail_on sets `failed`."""
    flags.update(baseline=baseline, candidate=candidate, input=inputs)
    return execute(["compare"], flags, progress, _is_in_notebook())


def tune(
    module: File,
    inputs: Sequence[Any] = (),
    *,
    executor: Executor | None = None,
    shards: int = 8,
    progress: Progress = None,
    **flags: Any,
) -> Result:
    """Finds a model's fastest build, or a shader's fastest values.

    With an executor, the search is divided into so many shards. Its workers need
    halmark, one kind of device, and the files that are named, at the same paths.
    """
    flags.update(module=module, input=inputs)
    if executor is None:
        return execute(["tune"], flags, progress, _is_in_notebook())
    return tune_shards(executor, shards, flags, progress, _is_in_notebook())


def record(
    module: Modules,
    database_path: File,
    inputs: Sequence[Any] = (),
    *,
    executor: Executor | None = None,
    shards: int = 8,
    progress: Progress = None,
    **flags: Any,
) -> Result:
    """Measures each kernel into the operator database. An executor is as for tune."""
    flags.update(module=module, input=inputs, database_path=database_path)
    if executor is None:
        return execute(["db", "record"], flags, progress)
    return record_shards(executor, shards, flags, progress)


def _is_in_notebook() -> bool:
    return "ipykernel" in sys.modules
