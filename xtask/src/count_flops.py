"""Counts a model's FLOPs without IREE: `count_flops.py MODEL [NAME=SIZE]...` prints them as JSON.

There is a count for each node that multiplies and accumulates, from the shapes in a real run.
"""

import json
import math
import sys

import numpy
import onnx
import onnxruntime

OPERATORS = {"Conv", "Gemm", "MatMul", "MatMulInteger"}


def count(path: str, sizes: dict[str, int]) -> dict[str, int]:
    model = onnx.load(path)
    nodes = [node for node in model.graph.node if node.op_type in OPERATORS]
    shapes = {weight.name: tuple(weight.dims) for weight in model.graph.initializer}
    inputs = {}
    for value in model.graph.input:
        if value.name not in shapes:
            tensor = value.type.tensor_type
            shape = tuple(
                dim.dim_value or sizes[dim.dim_param] for dim in tensor.shape.dim
            )
            element = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
            inputs[value.name], shapes[value.name] = numpy.ones(shape, element), shape

    names = sorted(
        {it for node in nodes for it in [*node.input[:2], node.output[0]]} - {*shapes}
    )
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = (
        onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    )
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    shapes |= {
        name: result.shape for name, result in zip(names, session.run(names, inputs))
    }

    def flops(node: onnx.NodeProto) -> int:
        left, right = (shapes[name] for name in node.input[:2])
        is_transposed = any(it.name == "transA" and it.i for it in node.attribute)
        terms = (
            math.prod(right[1:])
            if node.op_type == "Conv"
            else left[0 if is_transposed else -1]
        )
        return int(2 * terms * math.prod(shapes[node.output[0]]))

    return {node.name or node.output[0]: flops(node) for node in nodes}


if __name__ == "__main__":
    pairs = (argument.split("=") for argument in sys.argv[2:])
    print(json.dumps(count(sys.argv[1], {name: int(size) for name, size in pairs})))
