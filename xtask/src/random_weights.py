"""`random_weights.py NAME FILE` saves one of the networks that onnx ships, with random weights.

Their own weights are all equal, which lets a compiler fold away part of the work. A final
softmax is left out, since it saturates and would hide wrong logits.
"""

import math
import sys

import numpy
import onnx

model = onnx.load(
    f"{onnx.__path__[0]}/backend/test/data/light/light_{sys.argv[1]}.onnx"
)
graph, random = model.graph, numpy.random.default_rng(0)
constants = {it.name: onnx.numpy_helper.to_array(it) for it in graph.initializer}
for node in [it for it in graph.node if it.op_type == "ConstantOfShape"]:
    shape = constants[node.input[0]]
    if len(shape) == 1:
        # It may be a variance, which must be positive.
        weights = random.uniform(0.5, 1, shape)
    else:
        weights = random.normal(0, math.prod(shape[1:]) ** -0.5, shape)
    graph.initializer.append(
        onnx.numpy_helper.from_array(weights.astype("f4"), node.output[0])
    )
    graph.node.remove(node)
for value in [it for it in graph.input if it.name in constants]:
    graph.input.remove(value)
if graph.node[-1].op_type == "Softmax":
    graph.output[0].name = graph.node.pop().input[0]
model.ir_version = 7  # Earlier versions list every weight as an input.
onnx.save(model, sys.argv[2])
