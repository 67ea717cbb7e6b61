import json
import os
import pickle
import sys
from pathlib import Path

import halmark
import iree.runtime
import ml_dtypes
import numpy as np
import pandas
import pytest

MATMUL = os.environ["MATMUL"]
MATRICES = [np.ones((64, 64), "f4"), np.ones((64, 64), "f4"), np.ones((64, 32), "f4")]


def echo(types):
    names = [f"%x{it}" for it in range(len(types))]
    arguments = ", ".join(f"{name}: {it}" for name, it in zip(names, types))
    results = ", ".join(types)
    Path("echo.mlir").write_text(
        f"func.func @main({arguments}) -> ({results}) "
        f"{{ return {', '.join(names)} : {results} }}"
    )
    return "echo.mlir"


def test_arrays_come_back_as_they_went_in():
    rng = np.random.default_rng(1)
    given = {
        "tensor<2x3xbf16>": rng.random((2, 3)).astype(ml_dtypes.bfloat16),
        "tensor<3x2xbf16>": rng.random((2, 3)).astype(ml_dtypes.bfloat16).T,
        "tensor<4xf8E5M2>": rng.random(4).astype(ml_dtypes.float8_e5m2),
        "tensor<3x2xf32>": rng.random((2, 3), "f4").T,
        "tensor<2xi64>": np.array([2**62 + 1, -1]),
        "tensor<3xi1>": np.array([True, False, True]),
        "tensor<f16>": np.array(1.5, "f2"),
        "tensor<0x2xi32>": np.zeros((0, 2), "i4"),
        "i32": np.int32(7),
    }
    results = halmark.run(echo(list(given)), inputs=list(given.values()))
    assert len(results) == len(given)
    for result, array in zip(results, given.values()):
        assert (result.dtype, result.shape) == (array.dtype, array.shape)
        assert result.tobytes() == array.tobytes()


def test_a_shader_takes_arrays_and_structs_by_name():
    Path("scale.wgsl").write_text(
        """struct Scale { by: f32, add: vec2f }
        @group(0) @binding(0) var<uniform> scale: Scale;
        @group(0) @binding(1) var<storage, read_write> x: array<f32>;
        @compute @workgroup_size(WG) fn main(@builtin(local_invocation_index) i: u32) {
            x[i] = scale.by * x[i] + scale.add.y;
        }"""
    )
    bind = {"x": np.arange(4, dtype="f4"), "scale": {"by": 0.5, "add": [0.0, 1.0]}}
    [y] = halmark.run(Path("scale.wgsl"), bind=bind, define={"WG": 4}, workgroups=1)
    assert y.tolist() == [1, 1.5, 2, 2.5]


def test_a_list_of_dicts_is_an_array_of_structs():
    Path("sum.wgsl").write_text(
        """struct Body { mass: f32, hits: u32 }
        @group(0) @binding(0) var<storage, read_write> bodies: array<Body>;
        @compute @workgroup_size(1) fn main() { bodies[0].mass += bodies[1].mass; }"""
    )
    bind = {"bodies": [{"mass": 1}, {"mass": 2}]}
    [bodies] = halmark.run(Path("sum.wgsl"), bind=bind, workgroups=1)
    assert bodies["mass"].tolist() == [3, 2]


def test_rows_keep_every_key_and_make_a_data_frame():
    result = halmark.benchmark(
        MATMUL,
        inputs=MATRICES,
        dispatch_statistics=True,
        benchmark_min_time="3x",
        benchmark_out="report.json",
        benchmark_context={"tag": "<b>"},
    )
    saved = json.loads(Path("report.json").read_text())
    assert result.rows == saved["benchmarks"] and result.context["tag"] == "<b>"
    assert pandas.DataFrame(result.rows)["calls"].sum() == 3
    assert "BM_main" in result._repr_html_()
    assert pickle.loads(pickle.dumps(result)) == result


def test_a_notebook_gets_the_page_and_the_progress(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    result = halmark.explain(os.environ["CNN"], device="local-sync")
    assert result.layers[0]["op"] == "Conv" and result.rows == result["kernels"]
    assert "srcdoc=" in result._repr_html_() and "&lt;svg" in result._repr_html_()
    assert "\rmeasuring" in capsys.readouterr().err


def test_a_finding_is_no_exception():
    model, flags = echo(["tensor<2xf32>"]), {"budget": "0.1s", "fail_on": "outputs"}
    assert not halmark.compare(model, model, ["2xf32=1"], **flags).failed
    other = "--input=2xf32=2"
    result = halmark.compare(model, model, ["2xf32=1"], candidate_flag=other, **flags)
    assert result.failed and result.outputs_differ and result.rows


@pytest.mark.parametrize(
    ("kind", "words", "module", "flags"),
    [
        ("invalid_job", "did you mean --function", MATMUL, {"functon": "main"}),
        ("module", "lost.vmfb", "lost.vmfb", {}),
        ("request", "takes 3 inputs", MATMUL, {"inputs": MATRICES[:1]}),
        ("connection", "reaches no halmark", MATMUL, {"via": "false"}),
        (
            "failed",
            "SIGSEGV",
            os.environ["LOOKUP"],
            {"inputs": ["auto", np.full(4, 10**15)]},
        ),
    ],
)
def test_an_error_has_its_kind(kind, words, module, flags):
    with pytest.raises(halmark.Error, match=words) as caught:
        halmark.benchmark(module, **flags)
    assert pickle.loads(pickle.dumps(caught.value)).kind == kind


def test_an_interrupt_stops_the_child_which_keeps_what_it_had(stencil):
    lines = []

    def interrupt(line):
        lines.append(line)
        if len(lines) == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        halmark.tune(stencil, samples=50, tuning_cache="c.json", progress=interrupt)
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
    [kernel] = halmark.tune(stencil, budget=1, tuning_cache="c.json").kernels
    assert 1 <= len(kernel["candidates"]) < 19 and Path("c.json").exists()


def test_benchmark_module_gives_the_rows_of_irees_wrapper():
    blob = Path(MATMUL).read_bytes()
    module = iree.runtime.VmModule.copy_buffer(iree.runtime.VmInstance(), blob)
    flags = {"benchmark_min_time": "2x", "benchmark_repetitions": 2}

    def shape(benchmark, module):
        rows = benchmark(module, "main", MATRICES, 60, device="local-sync", **flags)
        return [
            (it._fields, it.benchmark_name, it.time.split()[1], it.iterations)
            for it in rows
        ]

    theirs = shape(iree.runtime.benchmark_module, MATMUL)
    assert theirs == shape(halmark.benchmark_module, MATMUL)
    assert theirs == shape(halmark.benchmark_module, module)
    with pytest.raises(halmark.BenchmarkToolError, match="nope"):
        halmark.benchmark_module(MATMUL, "nope")
    with pytest.raises(halmark.BenchmarkTimeoutError):
        halmark.benchmark_module(MATMUL, None, MATRICES, 0.2, benchmark_min_time="99s")
