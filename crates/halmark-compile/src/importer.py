"""Describes an ONNX model, or imports it with IREE's importer, and prints the result as JSON.

importer.py MODEL                 the inputs' open sizes, safe values, and the files of weights
importer.py MODEL OUTPUT DIMS     writes MLIR with those sizes fixed, and lists the nodes
"""

import contextlib
import hashlib
import json
import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LACKS_PACKAGE = 3

try:
    import onnx
    from iree.compiler import ir
    from iree.compiler.extras import onnx_importer
    from onnx import external_data_helper, inliner
except ImportError as missing:
    print(missing, file=sys.stderr)
    sys.exit(LACKS_PACKAGE)

# IREE lacks the older forms of many operators.
LEAST_OPSET = 17
# Shape inference needs the values of tensors that hold shapes, and those are small.
SMALL_TENSOR = 1024
# The elements of these operators' results are those of their data.
VIEWS = {
    "Cast",
    "Concat",
    "Expand",
    "Flatten",
    "Identity",
    "Reshape",
    "Slice",
    "Split",
    "Squeeze",
}
VIEWS |= {"Tile", "Transpose", "Unsqueeze"}
ELEMENTS = {
    "FLOAT": "f32",
    "DOUBLE": "f64",
    "FLOAT16": "f16",
    "BFLOAT16": "bf16",
    "BOOL": "i1",
}
INDEXERS = {"Gather", "GatherElements", "GatherND", "ScatterElements", "ScatterND"}


def graphs(graph: Any) -> Iterator[Any]:
    """A graph, and the bodies of its loops and branches."""
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from graphs(attribute.g)


def nodes(model: Any) -> list[Any]:
    return [node for graph in graphs(model.graph) for node in graph.node]


def tensors(model: Any) -> list[Any]:
    weights = [tensor for graph in graphs(model.graph) for tensor in graph.initializer]
    return weights + [
        it.t for node in nodes(model) for it in node.attribute if it.HasField("t")
    ]


def external_tensors(model: Any) -> list[Any]:
    return [it for it in tensors(model) if external_data_helper.uses_external_data(it)]


def inputs(model: Any) -> list[Any]:
    """Old models list their weights as inputs too."""
    weights = {tensor.name for tensor in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in weights]


def load(path: Path) -> Any:
    """The model without its external data, and with a name for each open size of an input."""
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except Exception:  # noqa: BLE001
        model = onnx.ModelProto()
    if not model.graph.output:
        with path.open("rb") as file:
            is_pointer = file.read(32).startswith(b"version https://git-lfs")
        if is_pointer:
            sys.exit(
                "it is a Git LFS pointer, not the model itself; run `git lfs pull`"
            )
        sys.exit(
            "it is not an ONNX model, or it was cut short; export or download it again"
        )
    for value in inputs(model):
        for axis, dim in enumerate(value.type.tensor_type.shape.dim):
            is_open = not dim.HasField("dim_value") or dim.dim_value < 0
            if is_open and not re.fullmatch(r"\w([^=]*\S)?", dim.dim_param):
                dim.dim_param = re.sub(r"\W", "_", f"{value.name}_{axis}")
    return inliner.inline_local_functions(model) if model.functions else model


def safe_elements(value: Any, model: Any) -> str:
    """Indices stay within their tables. Other wide integers are 1, as a full mask is."""
    kind = onnx.TensorProto.DataType.Name(value.type.tensor_type.elem_type)
    if "INT" not in kind:
        return "1" if kind == "BOOL" else "random"
    shapes = {
        it.name: it.dims for graph in graphs(model.graph) for it in graph.initializer
    }
    views, bounds = {value.name}, []
    for node in nodes(model):
        data = node.input if node.op_type == "Concat" else node.input[:1]
        if node.op_type in VIEWS and views.intersection(data):
            views.update(node.output)
        elif node.op_type in ("Cast", "DequantizeLinear") and node.input[0] in shapes:
            shapes[node.output[0]] = shapes[node.input[0]]
        elif node.op_type in INDEXERS and node.input[1] in views:
            axis = next((it.i for it in node.attribute if it.name == "axis"), 0)
            shape = (
                shapes.get(node.input[0]) if node.op_type.startswith("Gather") else None
            )
            bounds.append(shape[axis] if shape and node.op_type != "GatherND" else 1)
    if kind.endswith("INT8"):
        bounds.append(127)
    elif kind.endswith("INT16") and bounds:
        bounds.append(32767)
    return f"random(0,{min(bounds)})" if bounds else "1"


def safe_input(value: Any, model: Any) -> str:
    """The input as halmark writes it, with the names of its open sizes."""
    tensor = value.type.tensor_type
    kind = onnx.TensorProto.DataType.Name(tensor.elem_type)
    element = re.sub("U?INT", "i", ELEMENTS.get(kind, kind))
    if not tensor.HasField("shape") or not element.islower():
        return "auto"
    shape = [dim.dim_param or str(dim.dim_value) for dim in tensor.shape.dim]
    return "x".join([*shape, element]) + "=" + safe_elements(value, model)


def structure(model: Any) -> str:
    """A hash of all but the weights, which this takes out of the model. Shapes are int64."""
    for tensor in tensors(model):
        if tensor.data_type != onnx.TensorProto.INT64:
            tensor.CopyFrom(
                onnx.TensorProto(dims=tensor.dims, data_type=tensor.data_type)
            )
    for node in nodes(model):
        node.ClearField("doc_string")
    parts = [model.graph, *model.opset_import]
    return hashlib.sha256(b"".join(it.SerializeToString() for it in parts)).hexdigest()


def describe(model: Any) -> dict[str, Any]:
    dims = [dim for value in inputs(model) for dim in value.type.tensor_type.shape.dim]
    files = {
        external_data_helper.ExternalDataInfo(it).location
        for it in external_tensors(model)
    }
    return {
        "dims": list(dict.fromkeys(dim.dim_param for dim in dims if dim.dim_param)),
        "safe_inputs": [safe_input(value, model) for value in inputs(model)],
        "data_files": sorted(files),
        "structure": structure(model),
    }


def read_data(model: Any, folder: Path, most_elements: float) -> None:
    for tensor in external_tensors(model):
        if math.prod(tensor.dims) <= most_elements:
            # Model hubs keep their files as links, which onnx's own reader refuses.
            where = external_data_helper.ExternalDataInfo(tensor)
            if Path(where.location).is_absolute() or ".." in Path(where.location).parts:
                sys.exit(
                    f"its weights are at {where.location!r}, which is outside its folder"
                )
            with (folder / where.location).open("rb") as file:
                file.seek(where.offset or 0)
                tensor.raw_data = file.read(where.length or -1)
            if len(tensor.raw_data) < (where.length or 0):
                sys.exit(
                    f"its file of weights {where.location!r} was cut short; get it again"
                )
            tensor.data_location = onnx.TensorProto.DEFAULT


def convert(
    model: Any, folder: Path, output: str, dims: dict[str, int]
) -> list[dict[str, str]]:
    for graph in graphs(model.graph):
        for value in [*graph.input, *graph.output, *graph.value_info]:
            for dim in value.type.tensor_type.shape.dim:
                if dim.dim_param in dims:
                    dim.dim_value = dims[dim.dim_param]
                elif dim.dim_value < 0:
                    dim.Clear()
    # Large weights come last, since a model that holds over 2 GB cannot be passed to onnx.
    read_data(model, folder, SMALL_TENSOR)
    if any(
        it.domain in ("", "ai.onnx") and it.version < LEAST_OPSET
        for it in model.opset_import
    ):
        # If this fails the old forms may still compile, or else the compiler names the node.
        with contextlib.suppress(Exception):
            model = onnx.version_converter.convert_version(model, LEAST_OPSET)
    model = onnx.shape_inference.infer_shapes(model, data_prop=True)
    read_data(model, folder, math.inf)

    # A tag survives as the location of all that the compiler makes of its node.
    layers = []
    for index, node in enumerate(nodes(model)):
        layers.append(
            {"name": node.name or "".join(node.output[:1]), "op": node.op_type}
        )
        node.name = f"n{index}:" + re.sub(r"\W", "_", node.op_type, flags=re.ASCII)
    if not re.fullmatch(r"[A-Za-z][\w.-]{0,99}", model.graph.name, flags=re.ASCII):
        model.graph.name = "main"
    info = onnx_importer.ModelInfo(model)
    module = info.create_module(context=ir.Context()).operation
    onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    with open(output, "wb") as file:
        module.write_bytecode(file)
    return layers


def main(path: str, output: str = "", dims: str = "[]") -> None:
    try:
        model = load(Path(path))
        if output:
            print(
                json.dumps(
                    convert(model, Path(path).parent, output, dict(json.loads(dims)))
                )
            )
        else:
            print(json.dumps(describe(model)))
    except Exception as error:  # noqa: BLE001
        sys.exit(f"{type(error).__name__}: " + " ".join(str(error).split()))


if __name__ == "__main__":
    main(*sys.argv[1:])
