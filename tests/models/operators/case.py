"""A model of one ONNX node, with its inputs and the oracle that knows its result."""

import copy

import numpy as np
import onnx
from onnx import helper, numpy_helper

from bench.suite.builder import OPSET, make_model
from tests.models.oracles import onnx_runtime


class Input:
    """An operand that is given at run time: seeded, and uniform between `low` and `high`."""

    def __init__(self, *shape, low=-2, high=2):
        self.shape, self.low, self.high = shape, low, high

    def draw(self, random):
        return random.uniform(self.low, self.high, self.shape).astype(np.float32)

    def __repr__(self):
        return f"{type(self).__name__}{self.shape}"


class Weights(Input):
    """The same, but stored in the model."""


class Case:
    """An operand is an `Input`, `Weights`, a number or list to store, or None to leave it out."""

    def __init__(self, op, *operands, opset=OPSET, outputs=1, oracle=onnx_runtime, **attributes):
        self.op, self.operands, self.attributes = op, operands, attributes
        self.opset, self.outputs, self.oracle = opset, outputs, oracle

    def __repr__(self):
        attributes = (f"{name}={value}" for name, value in self.attributes.items())
        return f"{self.op}-{self.opset}({', '.join([*map(repr, self.operands), *attributes])})"

    def judged_as(self, **attributes):
        """The same case, but its oracle sees these attributes, which must mean the same."""
        respelled, _ = Case(self.op, *self.operands, opset=self.opset, **attributes).build()
        judged = copy.copy(self)
        judged.oracle = lambda _, inputs: self.oracle(respelled, inputs)
        return judged

    def build(self):
        """The model, and an array for each of its inputs."""
        random = np.random.default_rng(0)
        names, inputs, stored = [], {}, {}
        for position, operand in enumerate(self.operands):
            name = "" if operand is None else f"x{position}"
            names.append(name)
            if isinstance(operand, Weights):
                stored[name] = operand.draw(random)
            elif isinstance(operand, Input):
                inputs[name] = operand.draw(random)
            elif operand is not None:
                array = np.asarray(operand)
                stored[name] = array.astype(np.float32) if array.dtype == float else array
        while names and not names[-1]:
            names.pop()

        outputs = [f"y{position}" for position in range(self.outputs)]
        f32 = onnx.TensorProto.FLOAT
        graph = helper.make_graph(
            [helper.make_node(self.op, names, outputs, **self.attributes)],
            self.op,
            [helper.make_tensor_value_info(name, f32, x.shape) for name, x in inputs.items()],
            [helper.make_empty_tensor_value_info(name) for name in outputs],
            [numpy_helper.from_array(array, name) for name, array in stored.items()],
        )
        return make_model(graph, self.opset), list(inputs.values())
