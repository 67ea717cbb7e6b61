import json
import os
import re
import signal
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from subprocess import check_output

import distributed
import halmark
import psutil

SMALL = {"width": 32, "height": 32, "trips": 1}


def test_a_killed_dask_worker_loses_nothing_and_counts_nothing_twice(stencil):
    options = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        distributed.Client(cluster) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        workers = [psutil.Process(it) for it in client.run(os.getpid).values()]
        flags = {"dim": SMALL, "samples": 2, "tuning_cache": "c.json", "shards": 4}
        tuning = thread.submit(
            halmark.tune, stencil, executor=client.get_executor(), **flags
        )
        while not (busy := [it for it in workers if it.children()]):
            assert not tuning.done(), tuning.result()
            time.sleep(0.005)
        busy[0].send_signal(signal.SIGKILL)
        result = tuning.result()
        assert busy[0].pid not in client.run(os.getpid).values()
    tried = [(it["WG_X"], it["WG_Y"]) for it in result.rows]
    assert len(tried) == len(set(tried)) == 19
    run = halmark.benchmark(
        stencil, ["auto"], dim=SMALL, tuning_cache="c.json", benchmark_min_time="1x"
    )
    assert any("using tuned values" in it for it in run.remarks)


def test_any_executor_records_a_sweep(stencil):
    flags = {"dim": {**SMALL, "width": [8, 16]}, "benchmark_min_time": "1x"}
    with ProcessPoolExecutor(2) as executor:
        halmark.record(stencil, "db", ["auto"], executor=executor, shards=3, **flags)
    assert len(Path("db/diffuse.csv").read_text().splitlines()) == 3


def test_the_cache_gets_the_winner_that_was_reported(stencil):
    flags = {"dim": SMALL, "samples": 1, "tuning_cache": "c.json"}
    halmark.tune(stencil, budget=1, **flags)
    text = Path("c.json").read_text()
    Path("c.json").write_text(re.sub(r'("median_ns": ?)\d+', r"\g<1>1", text))
    with ThreadPoolExecutor(1) as executor:
        result = halmark.tune(stencil, executor=executor, shards=1, budget=2, **flags)
    listing = [halmark.binary(), "cache", "list", "--tuning_cache=c.json"]
    [record] = json.loads(check_output([*listing, "--format=json"]))["records"]
    assert record["selected"] == result.kernels[0]["selected"]
    assert record["median_ns"] > 1
