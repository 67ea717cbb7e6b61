"""Replays Kernel Tuner's strategies on recorded timings.

Usage: kernel_tuner_search.py RECORDING.csv BUDGET SEEDS

Prints a JSON object that gives, for each strategy and seed, the least time that was found.
"""

import contextlib
import csv
import json
import random
import sys
import tempfile
import warnings
from pathlib import Path

import kernel_tuner
import numpy as np

STRATEGIES = [
    "adaptive_tabu_greywolf",
    "bayes_opt",
    "diff_evo",
    "dual_annealing",
    "firefly_algorithm",
    "genetic_algorithm",
    "greedy_ils",
    "greedy_mls",
    "hybrid_vndx",
    "mls",
    "pso",
    "simulated_annealing",
]

Candidate = tuple[int, ...]


def read_recording(path: Path) -> tuple[list[str], dict[Candidate, float]]:
    """Returns the names of the axes, and each candidate's time."""
    lines = path.read_text(encoding="utf-8").splitlines()
    header, *rows = csv.reader(line for line in lines if not line.startswith("#"))
    times = {
        tuple(int(json.loads(value)) for value in row[:-1]): float(row[-1])
        for row in rows
    }
    return header[:-1], times


def write_cache(path: Path, names: list[str], times: dict[Candidate, float]) -> None:
    """Writes the file from which the simulation mode takes its times."""
    cache = {
        "device_name": "recording",
        "kernel_name": "kernel",
        "tune_params_keys": names,
        "cache": {
            ",".join(map(str, candidate)): dict(zip(names, candidate), time=time)
            for candidate, time in times.items()
        },
    }
    path.write_text(json.dumps(cache, indent=""), encoding="utf-8")


def least_time_found(
    cache: Path,
    names: list[str],
    times: dict[Candidate, float],
    strategy: str,
    budget: int,
    seed: int,
) -> float:
    """Runs one search, and counts the first `budget` distinct valid candidates."""

    def is_valid(values: dict[str, int]) -> bool:
        return tuple(values[name] for name in names) in times

    random.seed(seed)
    np.random.seed(seed)
    results, _ = kernel_tuner.tune_kernel(
        "kernel",
        "void kernel() {}",
        1,
        [],
        {name: sorted(set(values)) for name, values in zip(names, zip(*times))},
        restrictions=is_valid,
        lang="C",
        strategy=strategy,
        strategy_options={"max_fevals": budget},
        cache=str(cache),
        simulation_mode=True,
        quiet=True,
        seed=seed,
    )
    tried = dict.fromkeys(tuple(row[name] for name in names) for row in results if row)
    return min([times[candidate] for candidate in tried if candidate in times][:budget])


def main() -> None:
    recording, budget, seeds = sys.argv[1:]
    names, times = read_recording(Path(recording))
    warnings.simplefilter("ignore")
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.redirect_stdout(sys.stderr),
    ):
        cache = Path(folder) / "cache.json"
        write_cache(cache, names, times)
        found = {
            strategy: [
                least_time_found(cache, names, times, strategy, int(budget), seed)
                for seed in range(int(seeds))
            ]
            for strategy in STRATEGIES
        }
    print(json.dumps(found))


if __name__ == "__main__":
    main()
