"""`onnxruntime_peer.py MODEL THREADS ACTION` runs a model in ONNX Runtime, in the current folder.

inputs   saves random inputs as 0.npy, 1.npy and so on, and prints their number
time     prints the milliseconds that a call on those takes
error    prints how far found.npy is from the first output, as a share of the largest element
"""

import sys
import time

import numpy
import onnxruntime

SIZES = {"batch_size": 1, "sequence_length": 128}

model, threads, action = sys.argv[1:]
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = int(threads)
options.log_severity_level = 3
for name, size in SIZES.items():
    options.add_free_dimension_override_by_name(name, size)
session = onnxruntime.InferenceSession(model, options)

if action == "inputs":
    random = numpy.random.default_rng(0)
    for index, value in enumerate(session.get_inputs()):
        shape = [SIZES.get(it, it) for it in value.shape]
        if "float" in value.type:
            numpy.save(f"{index}.npy", random.random(shape, "f4"))
        else:
            # The first is the token ids, and the others are masks.
            ids = random.integers(1000, 20000, shape)
            numpy.save(f"{index}.npy", ids if index == 0 else numpy.ones(shape, "i8"))
    print(len(session.get_inputs()))
    sys.exit()

feed = {
    it.name: numpy.load(f"{index}.npy") for index, it in enumerate(session.get_inputs())
}
expected = session.run(None, feed)[0]
if action == "error":
    print(abs(numpy.load("found.npy") - expected).max() / abs(expected).max())
else:
    for seconds in (0.1, 0.3):
        start, calls = time.perf_counter(), 0
        while time.perf_counter() - start < seconds:
            session.run(None, feed)
            calls += 1
    print(1e3 * (time.perf_counter() - start) / calls)
