"""A stand-in for `iree.runtime.benchmark_module`, with its arguments and its rows."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Sequence
from os import PathLike
from typing import Any, NamedTuple

from ._process import binary, scratch
from ._values import words


class BenchmarkResult(NamedTuple):
    """A row. The times are texts such as "1.5 ms", and `report` is the JSON row."""

    benchmark_name: str
    time: str
    cpu_time: str
    iterations: str
    report: dict[str, Any]


class BenchmarkToolError(Exception):
    """halmark failed, or a benchmark did."""

    @property
    def message(self) -> str:
        return str(self)


class BenchmarkTimeoutError(Exception):
    """The timeout ran out."""


def benchmark_module(
    module: Any,
    entry_function: str | None = None,
    inputs: Sequence[Any] | None = None,
    timeout: float | None = None,
    executable: str | PathLike[str] | None = None,
    **flags: Any,
) -> list[BenchmarkResult]:
    """Benchmarks a file, or a VmModule of IREE's bindings."""
    if flags.keys() & {"benchmark_out", "benchmark_out_format"}:
        raise ValueError("benchmark_module takes the report for itself")
    with scratch() as folder:
        if not isinstance(module, str | PathLike):
            names = [it for it in module.function_names if it != "__init"]
            if entry_function not in (names if len(names) > 1 else [None, *names]):
                raise ValueError(f"entry_function must be one of {names}")
            (folder / "module.vmfb").write_bytes(module.stashed_flatbuffer_blob)
            module = folder / "module.vmfb"
        report = folder / "report.json"
        flags.update(module=module, function=entry_function, input=inputs)
        line = words({**flags, "benchmark_out": report}, folder)
        try:
            subprocess.run(
                [executable or binary(), *line],
                check=True,
                capture_output=True,
                encoding="utf-8",
                timeout=timeout,
            )
        except subprocess.TimeoutExpired:
            raise BenchmarkTimeoutError(f"it took over {timeout} seconds") from None
        except subprocess.CalledProcessError as error:
            raise BenchmarkToolError(error.stderr + error.stdout) from None
        text = report.read_text(encoding="utf-8") if report.exists() else ""
    return [_row(it) for it in json.loads(text or "{}").get("benchmarks", [])]


def _row(row: dict[str, Any]) -> BenchmarkResult:
    if row.get("error_occurred"):
        raise BenchmarkToolError(f"{row['name']}: {row['error_message']}")

    def shown(key: str) -> str:
        if row.get("aggregate_unit") == "percentage":
            return f"{row[key] * 100} %"
        return f"{row[key]} {row['time_unit']}"

    times = shown("real_time"), shown("cpu_time")
    return BenchmarkResult(row["name"], *times, str(row["iterations"]), row)
