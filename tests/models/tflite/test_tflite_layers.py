"""Seeded quantised layers equal LiteRT's reference kernels byte for byte, under every method."""

import math

import numpy as np
import pytest
from ai_edge_litert.schema_py_generated import ActivationFunctionType, Padding

from bench.suite.tflite_writer import Quantization, Writer, options
from tests.models.tflite.litert import litert

SEEDS = range(8)
ACTIVATIONS = ["NONE", "RELU", "RELU6", "RELU_N1_TO_1"]
STORAGES = ["uint8", "int8", "int8 per channel"]

# Each kind of layer, and the methods that can run at least some of its cases.
METHODS = {
    "conv": ["conv=im2col", "conv=direct"],
    "pointwise": ["conv=pointwise", "conv=im2col"],
    "depthwise": ["conv=depthwise"],
    "deconv": ["deconv=gemm", "deconv=direct"],
}
DECLINED = "cannot apply"


class Layer:
    """A model of one seeded layer, in `contents`, and its input, in `x`."""

    def __init__(self, kind, storage, seed):
        self.writer, self.random = Writer(), np.random.default_rng(seed)
        self.seed, self.per_channel = seed, storage.endswith("per channel")
        self.dtype = np.dtype(storage.split()[0])
        # A multiplier above 1 needs small sums, or every result would be clamped.
        self.spread = 1 if seed % 4 == 3 else 127
        self.activation = ACTIVATIONS[seed // 2 % 4]
        self.fused = {"fusedActivationFunction": getattr(ActivationFunctionType, self.activation)}
        self.image = (self.pick(1, 2), self.pick(9, 20), self.pick(9, 20))
        self.kernel = (self.pick(1, 4), self.pick(2, 5))
        self.depth, self.channels = self.pick(1, 40), self.pick(1, 40)
        getattr(self, kind)()
        self.contents = self.writer.finish([self.input], [self.output])

    def conv(self):
        is_stem = self.seed % 3 == 1
        depth = self.pick(1, 4) if is_stem else self.depth
        operands = self.operands(depth, (self.channels, *self.kernel, depth))
        self.write("CONV_2D", operands, options("Conv2D", **self.window(dilated=not is_stem)))

    def pointwise(self):
        operands = self.operands(self.depth, (self.channels, 1, 1, self.depth))
        self.write("CONV_2D", operands, options("Conv2D", strideH=1, strideW=1, **self.fused))

    def dense(self):
        """It has the numbers of `pointwise`."""
        operands = self.operands(self.depth, (self.channels, self.depth))
        table = options("FullyConnected", keepNumDims=True, **self.fused)
        self.write("FULLY_CONNECTED", operands, table)

    def depthwise(self):
        factor = 2 if self.seed % 3 == 2 else 1
        operands = self.operands(self.depth, (1, *self.kernel, factor * self.depth), axis=3)
        table = options("DepthwiseConv2D", depthMultiplier=factor, **self.window(dilated=True))
        self.write("DEPTHWISE_CONV_2D", operands, table)

    def deconv(self):
        x, weights, bias = self.operands(self.depth, (self.channels, *self.kernel, self.depth))
        table = options("TransposeConv", **self.window(dilated=False))
        batch, *sides = self.image
        for axis, stride in enumerate([table.strideH, table.strideW]):
            # Any of the sizes that a convolution takes back to the input's.
            last = 1 if table.padding == Padding.SAME else self.kernel[axis]
            sides[axis] = (sides[axis] - 1) * stride + last + self.pick(0, stride - 1)
        shape = self.writer.integers([batch, *sides, self.channels])
        self.write("TRANSPOSE_CONV", [shape, weights, x, bias], table)

    def write(self, name, operands, table):
        self.writer.builtin(name, operands, [self.output], table)

    def pick(self, low, high):
        return int(self.random.integers(low, high, endpoint=True))

    def window(self, *, dilated):
        fields = {"strideH": self.pick(1, 3), "strideW": self.pick(1, 3), **self.fused}
        if dilated:
            fields |= {"dilationHFactor": self.pick(1, 2), "dilationWFactor": self.pick(1, 2)}
        return fields | {"padding": [Padding.SAME, Padding.VALID][self.pick(0, 1)]}

    def numbers(self, shape, zero_point):
        limits = np.iinfo(self.dtype)
        centred = self.random.integers(-self.spread, self.spread, shape, endpoint=True)
        return (centred + zero_point).clip(limits.min, limits.max).astype(self.dtype)

    def operands(self, depth, weights_shape, axis=0):
        """The input, weights and bias, with scales that spread the results over the bytes."""
        middle = np.iinfo(self.dtype).min + 128
        largest_step = 0.02 if self.activation == "RELU_N1_TO_1" else 0.1
        x = Quantization(self.random.uniform(0.01, 0.1), middle + self.pick(-30, 30))
        y = Quantization(self.random.uniform(0.01, largest_step), middle + self.pick(-60, 60))
        channels = weights_shape[axis]
        terms = math.prod(weights_shape) / channels
        typical_sum = math.sqrt(terms) * self.spread * (self.spread + 1) / 3
        multipliers = self.random.uniform(30, 60, channels if self.per_channel else 1) / typical_sum
        zero_point = self.pick(100, 156) if self.dtype == np.uint8 else 0
        weights = Quantization(multipliers * y.scale / x.scale, zero_point, axis)
        bias = self.random.normal(0, typical_sum / 2, channels).astype(np.int32)

        self.x = self.numbers((*self.image, depth), x.zero_point)
        self.input = self.writer.tensor(self.x.shape, self.dtype, x)
        self.output = self.writer.tensor([1] * self.x.ndim, self.dtype, y)
        return [
            self.input,
            self.writer.constant(self.numbers(weights_shape, zero_point), weights),
            self.writer.constant(bias, Quantization(weights.scale * x.scale, 0)),
        ]

    def in_litert(self):
        (y,) = litert(self.contents, [self.x])
        assert len(np.unique(y)) >= 3  # It is not all clamped.
        return y


@pytest.fixture
def check(run_contents):
    def check(layer, expected, *options):
        (y,) = run_contents(layer.contents, [layer.x], *options)
        np.testing.assert_array_equal(y, expected, f"seed {layer.seed}", strict=True)

    return check


@pytest.mark.parametrize("backend", ["cpu", "reference"])
@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("kind", METHODS)
def test_backend(check, kind, storage, backend):
    for seed in SEEDS:
        layer = Layer(kind, storage, seed)
        check(layer, layer.in_litert(), "--backend", backend)


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize(("kind", "method"), [(k, m) for k in METHODS for m in METHODS[k]])
def test_method(check, kind, method, storage):
    declines = []
    for seed in SEEDS:
        layer = Layer(kind, storage, seed)
        try:
            check(layer, layer.in_litert(), "--method", method)
        except RuntimeError as error:
            if DECLINED not in str(error):
                raise
            declines.append(error)
    assert len(declines) < len(SEEDS), declines[0]


# LiteRT's reference FULLY_CONNECTED does not use fixed point: it multiplies in f64 and rounds once.
@pytest.mark.parametrize("backend", ["cpu", "reference"])
@pytest.mark.parametrize("storage", STORAGES)
def test_dense_has_the_bytes_of_a_pointwise_convolution(check, storage, backend):
    for seed in SEEDS:
        layer, expected = (
            Layer("dense", storage, seed),
            Layer("pointwise", storage, seed).in_litert(),
        )
        check(layer, expected, "--backend", backend)
        np.testing.assert_allclose(layer.in_litert(), expected, rtol=0, atol=1)
