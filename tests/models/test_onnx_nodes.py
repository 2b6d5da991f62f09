"""ONNX's own node tests. Each passes or is refused in so many words; none gives a wrong answer.

They come from the pinned `onnx-tests` environment, since later releases of ONNX no longer ship them
as files. An input that Inlay has to know before it runs is frozen into the model.
"""

import os
import re
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from bench.paths import PROGRAM
from tests.models.oracles import onnx_runtime

TESTS = 1765
LEAST_PASSED = 850

# ONNX's own tolerances.
RELATIVE, ABSOLUTE = 1e-3, 1e-7

# ONNX Runtime and PyTorch give other results than these expect. Inlay refuses them if it can see
# that from the sizes in the model, and otherwise has to agree with ONNX Runtime.
DISPUTED = {f"test_resize_downsample_scales_{mode}_align_corners" for mode in ("linear", "cubic")}

UNSUPPORTED = 3  # The program's exit code.
WANTED_INPUT = re.compile(r"depends on the values of '([^']+)'")


@dataclass
class Outcome:
    verdict: str  # "passed", "refused" or "failed"
    detail: str = ""


def arrays(folder, role, values):
    """By name. What is not a tensor of a type that NumPy has is left out, and Inlay refuses it."""
    found = {}
    for i, value in enumerate(values):
        if value.type.HasField("tensor_type"):
            array = numpy_helper.to_array(onnx.load_tensor(folder / f"{role}_{i}.pb"))
            if array.dtype.name == "bfloat16":
                array = array.astype(np.float32)
            if array.dtype.isbuiltin == 1 and array.dtype != object:
                found[value.name] = array
    return found


def exchange_bf16_as_f32(graph):
    """A .npy file cannot hold bf16, so casts at the model's ends, which lose nothing, stand in."""
    inner = {}
    for value in [*graph.input, *graph.output]:
        if value.type.tensor_type.elem_type == TensorProto.BFLOAT16:
            value.type.tensor_type.elem_type = TensorProto.FLOAT
            inner[value.name] = f"{value.name}_bf16"
    for node in graph.node:
        for names in (node.input, node.output):
            names[:] = [inner.get(name, name) for name in names]
    for name, inside in inner.items():
        if any(value.name == name for value in graph.input):
            graph.node.insert(
                0, helper.make_node("Cast", [name], [inside], to=TensorProto.BFLOAT16)
            )
        else:
            graph.node.append(helper.make_node("Cast", [inside], [name], to=TensorProto.FLOAT))


def open_sizes(model):
    for value in model.graph.input:
        for axis, dim in enumerate(value.type.tensor_type.shape.dim):
            dim.dim_param = f"{value.name}_{axis}"


def inlay(*arguments):
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True)


def run(model, inputs, scratch, symbolic):
    file = scratch / "model.onnx"
    onnx.save(model, file)
    options = ["--threads=1"]
    if symbolic:
        result = inlay("convert", file, "-o", file := scratch / "model.inlay")
        if result.returncode != 0:
            return result
        options.append("--backend=reference")
    for i, (name, array) in enumerate(inputs.items()):
        np.save(scratch / f"input{i}.npy", array)
        options.append(f"--input={name}={scratch}/input{i}.npy")
    options += [f"--output={scratch}/output{i}.npy" for i in range(len(model.graph.output))]
    return inlay("run", file, *options)


def compare(actual, expected):
    if expected.dtype.kind != "f":
        np.testing.assert_array_equal(actual, expected, strict=True)
    else:
        np.testing.assert_allclose(actual, expected, rtol=RELATIVE, atol=ABSOLUTE, strict=True)


def judge(case, scratch, symbolic):
    model = onnx.load(case / "model.onnx")
    inputs = arrays(case / "test_data_set_0", "input", model.graph.input)
    exchange_bf16_as_f32(model.graph)
    if symbolic:
        open_sizes(model)
    scratch.mkdir()
    while True:
        result = run(model, inputs, scratch, symbolic)
        wanted = inputs.keys() & WANTED_INPUT.findall(result.stderr)
        if result.returncode != UNSUPPORTED or not wanted:
            break
        model.graph.initializer.extend(numpy_helper.from_array(inputs.pop(n), n) for n in wanted)

    if result.returncode != 0:
        return Outcome("refused" if result.returncode == UNSUPPORTED else "failed", result.stderr)
    expected = arrays(case / "test_data_set_0", "output", model.graph.output)
    if symbolic and case.name in DISPUTED:
        given = arrays(case / "test_data_set_0", "input", model.graph.input).values()
        (expected["Y"],) = onnx_runtime(onnx.load(case / "model.onnx"), given)
    try:
        for i, output in enumerate(model.graph.output):
            compare(np.load(scratch / f"output{i}.npy"), expected[output.name])
    except AssertionError as error:
        return Outcome("failed", str(error))
    return Outcome("passed")


def judge_all(cases, scratch, symbolic):
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = pool.map(lambda case: judge(case, scratch / case.name, symbolic), cases)
        return dict(zip((case.name for case in cases), outcomes, strict=True))


@pytest.mark.parametrize("symbolic", [False, True], ids=["as given", "symbolic"])
def test_onnx_node_tests(tmp_path, symbolic):
    """As given, on the CPU; then with every size open, converted, and on the reference kernels."""
    cases = sorted(
        Path(os.environ["ONNX_TESTS"]).glob("lib/python3.??/*/onnx/backend/test/data/node/*")
    )
    assert len(cases) == TESTS
    outcomes = judge_all(cases, tmp_path, symbolic)
    counts = Counter(outcome.verdict for outcome in outcomes.values())
    print(dict(counts))
    assert {name: o.detail for name, o in outcomes.items() if o.verdict == "failed"} == {}
    assert counts["passed"] >= LEAST_PASSED
