"""Checks halmark on each GPU of this machine, and writes one report.

Usage: python3 check.py [REPORT]

It needs no package and no network, and ends within eight minutes. Its exit status
is 1 if a check failed or no GPU was found. A missed goal is only reported.
"""

import csv
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
DEADLINE = time.monotonic() + 7.5 * 60
LONGEST_COMMAND_S = 60
PAIRS = 5
ROW_TOLERANCE = 0.05
SHORTEST_JUDGED_ROW_US = 20
MANIFESTS = ["attention", "histogram", "matmul", "reduce", "scan", "stencil"]
JSON_IN_US = ["--benchmark_format=json", "--time_unit=us"]

Json = Any
Check = tuple[str, Callable[[], str]]


class CheckError(Exception):
    """What went wrong, in the words of the tool that failed."""


def run(tool: str, *flags: str) -> str:
    command = [str(FOLDER / tool) if (FOLDER / tool).exists() else tool, *flags]
    timeout = min(LONGEST_COMMAND_S, DEADLINE - time.monotonic())
    try:
        ended = subprocess.run(
            command,
            check=False,
            cwd=FOLDER,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CheckError(str(error)) from error
    if ended.returncode != 0:
        said = (ended.stderr + ended.stdout).strip()[:600]
        raise CheckError(f"{tool} ended with status {ended.returncode}: {said}")
    return ended.stdout


def halmark(*flags: str) -> Json:
    return json.loads(run("halmark", *flags))


@dataclass
class Call:
    """One program on one device."""

    program: Json
    device: Json

    def module(self, target: str = "") -> str:
        kind = self.device["name"].split(":")[0]
        own = self.device["features"][0] if kind == "hip" else kind
        return f"{self.program['name']}.{target or own}.vmfb"

    def arguments(self, value: str) -> list[str]:
        inputs = [f"--input={it}={value}" for it in self.program["inputs"]]
        return [f"--function={self.program['function']}", *inputs]

    def flags(self) -> list[str]:
        name = self.device["name"]
        # IREE may number Vulkan's adapters in another way.
        if name.startswith("vulkan"):
            name = self.device["lasting_name"] or name
        return [f"--module={self.module()}", f"--device={name}", *self.arguments("1")]

    def figure(self, text: str) -> str:
        return "ran; a stand-in has no times" if is_stand_in(self.device) else text

    def dispatch_rows(self) -> Json:
        flags = ["--dispatch_statistics", "--benchmark_min_time=0.2s", *JSON_IN_US]
        return halmark(*self.flags(), *flags)["benchmarks"]

    def check_results(self) -> str:
        if is_stand_in(self.device):
            run("halmark", "run", *self.flags())
            return "ran; a stand-in has no results"
        run(
            "halmark",
            "compare",
            f"--baseline={self.module('cpu')}",
            f"--candidate={self.module()}",
            f"--candidate_flag=--device={self.device['name']}",
            "--fail_on=outputs",
            "--budget=0.2s",
            *self.arguments("random"),
        )
        return "the CPU's results"

    def check_rows(self) -> str:
        call, *rest = self.dispatch_rows()
        kernels = [it for it in rest if "calls" in it]
        dropped = sum(sum(it.get("dropped_samples", {}).values()) for it in kernels)
        share = sum(it["real_time"] for it in kernels) / call["real_time"]
        if not kernels:
            raise CheckError("no dispatch has a row")
        return self.figure(
            f"{len(kernels)} rows, {share:.0%} of the call, {dropped} samples dropped, "
            f"by {kernels[0]['timing_method']}"
        )

    def check_against_ncu(self) -> str:
        # By default ncu lowers the clocks and empties the caches before each kernel.
        flags = ["--csv", "--print-units=base", "--metrics=gpu__time_duration.sum"]
        flags += ["--clock-control=none", "--cache-control=none"]
        tool = str(FOLDER / "halmark")
        printed = run("ncu", *flags, tool, *self.flags(), "--benchmark_min_time=9x")
        lines = [it for it in printed.splitlines() if it.startswith('"')]
        theirs: dict[str, list[float]] = {}
        for launch in csv.DictReader(lines):
            nanoseconds = float(launch["Metric Value"].replace(",", ""))
            theirs.setdefault(launch["Kernel Name"], []).append(nanoseconds / 1000)
        verdicts = []
        for row in self.dispatch_rows():
            if times := theirs.get(row["name"].split("/")[-1]):
                ours, ncus = row["median_call_time"], statistics.median(times)
                is_met = abs(ours / ncus - 1) <= ROW_TOLERANCE
                goal = judge(is_met) if ncus >= SHORTEST_JUDGED_ROW_US else "no goal"
                verdicts.append(f"{ours:.1f} us against {ncus:.1f} us ({goal})")
        if not verdicts:
            raise CheckError(f"ncu timed none of the kernels: {printed[:600]}")
        return "; ".join(verdicts)

    def check_against_iree(self) -> str:
        def microseconds(tool: str) -> float:
            flags = [*self.flags(), "--benchmark_min_time=0.1s", *JSON_IN_US]
            return float(json.loads(run(tool, *flags))["benchmarks"][0]["real_time"])

        tools = ["halmark", "iree-benchmark-module"]
        pairs = [[microseconds(tool) for tool in tools] for _ in range(PAIRS)]
        ratios = sorted(ours / theirs for ours, theirs in pairs)
        ratio = statistics.median(ratios)
        return self.figure(
            f"{statistics.median(it[0] for it in pairs):.0f} us, {ratio:.2f} of IREE's "
            f"({ratios[0]:.2f} to {ratios[-1]:.2f}; {judge(ratio <= 1)})"
        )


def is_stand_in(device: Json) -> bool:
    return bool(device["description"] == "stand-in")


def judge(is_met: bool) -> str:
    return "goal met" if is_met else "GOAL MISSED"


def run_manifest(name: str, device: str) -> str:
    flags = ["--input=auto", "--dispatch_statistics", "--benchmark_min_time=5x"]
    rows = halmark(f"--module={name}.toml", device, *flags, *JSON_IN_US)["benchmarks"]
    kernels = [it for it in rows if "calls" in it]
    if not kernels:
        raise CheckError("no dispatch has a row")
    return f"{len(kernels)} rows, by {kernels[0]['timing_method']}"


def tune_manifest(device: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--tuning_cache={folder}/tuning.json", "--budget=15s"]
        printed = run("halmark", "tune", "--module=stencil.toml", device, *flags)
        return printed.splitlines()[0]


def checks(device: Json, programs: Json) -> Iterator[Check]:
    """The most telling come first, in case the time runs out."""
    calls = [Call(program, device) for program in programs]
    calls = [it for it in calls if (FOLDER / it.module()).exists()]

    def each(title: str, check: Callable[[Call], str]) -> Iterator[Check]:
        return ((f"{title}: {it.program['name']}", partial(check, it)) for it in calls)

    yield from each("results", Call.check_results)
    yield from each("rows", Call.check_rows)
    if "wgsl" in device["executable_formats"]:
        flag = f"--device={device['name']}"
        for name in MANIFESTS:
            yield f"WGSL: {name}", partial(run_manifest, name, flag)
        yield "WGSL: tuning", partial(tune_manifest, flag)
    elif not calls:
        yield "modules", lambda: "NOT CHECKED: none was packed for this chip"
    if device["name"].startswith("cuda"):
        if shutil.which("ncu"):
            yield from each("ncu", Call.check_against_ncu)
        else:
            yield "ncu", lambda: "NOT CHECKED: it is not on the PATH"
    yield from each("time", Call.check_against_iree)


def main() -> int:
    programs = json.loads((FOLDER / "programs.json").read_text())
    listed = halmark("devices", "--format=json")["devices"]
    # One of each kind will do on a machine with eight, and a real one goes first.
    kinds = {(it["description"], it["driver"]): it for it in reversed(listed)}
    gpus = [it for it in kinds.values() if it["kind"] != "CPU"]
    gpus = [it for it in gpus if it["kind"] == "GPU"] or gpus
    lines = [f"# {run('halmark', '--version').strip()} on {len(gpus)} GPU devices"]
    has_failed = not gpus
    for device in sorted(gpus, key=lambda it: str(it["name"])):
        about = [device[it] for it in ["name", "kind", "description", "driver"]]
        lines += ["", f"## {', '.join(map(str, about))}", ""]
        lines += ["| Check | Outcome |", "|---|---|"]
        for title, check in checks(device, programs):
            try:
                is_late = time.monotonic() >= DEADLINE
                outcome = "NOT CHECKED: the time was up" if is_late else check()
            except (CheckError, KeyError, ValueError) as error:
                has_failed, outcome = True, f"FAILED: {error}"
            lines.append(f"| {title} | {' '.join(outcome.replace('|', '/').split())} |")
            print(device["name"], lines[-1], flush=True)
    report = Path(sys.argv[1] if len(sys.argv) > 1 else "report.md")
    report.write_text("\n".join(lines) + "\n")
    print(f"The report is {report}." if gpus else "No GPU was found.")
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
