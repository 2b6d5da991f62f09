"""The imported operators that slide no window, in the spellings of old and new opsets."""

from itertools import product

import numpy as np
from onnx import TensorProto

from tests.models.operators.case import Case, Input, Weights
from tests.models.oracles import onnx_reference

PICTURE = Input(2, 5, 6, 7)
WIDE_RANGE = Input(1, 19, 5, 7, low=-12, high=12)
HUGE = np.iinfo(np.int64).max


def elementwise():
    for op in ("Relu", "LeakyRelu", "Sigmoid", "HardSigmoid", "HardSwish", "Tanh", "Floor"):
        yield Case(op, WIDE_RANGE)
    yield Case("Sigmoid", Input(300, low=-200, high=200))
    yield Case("Tanh", Input(300, low=-200, high=200))
    yield Case("Swish", WIDE_RANGE, opset=24, oracle=onnx_reference)
    yield Case("Sqrt", Input(3, 37, low=0))
    yield Case("LeakyRelu", WIDE_RANGE, alpha=1.5)
    yield Case("HardSigmoid", WIDE_RANGE, alpha=0.1, beta=0.3)
    for low, high in [(0.0, 6.0), (None, 1.0), (-1.0, None), (None, None), (2.0, 1.0)]:
        yield Case("Clip", WIDE_RANGE, low, high)
    yield Case("Clip", WIDE_RANGE, opset=10, min=-1.0, max=3.0)
    for to in (TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64):
        yield Case("Cast", WIDE_RANGE, to=to)
    yield Case("Identity", PICTURE)
    yield Case("Dropout", PICTURE, 0.5)


def broadcasts():
    shapes = [
        ((2, 5, 6, 7), (2, 5, 6, 7)),
        ((2, 5, 6, 7), (5, 1, 1)),
        ((2, 5, 6, 7), (2, 5, 1, 1)),
        ((2, 5, 6, 7), (7,)),
        ((2, 5, 6, 7), ()),
        ((1, 1, 6, 7), (2, 5, 6, 7)),
        ((1, 17, 1, 128), (1, 1, 2, 128)),
    ]
    for op, (a, b), kind in product(("Add", "Sub", "Mul", "Div"), shapes, (Input, Weights)):
        yield Case(op, Input(*a), kind(*b, low=0.5))
    for op in ("Sub", "Div"):
        yield Case(op, Weights(5, 1, 1), Input(2, 5, 6, 7, low=0.5))
    for slope in [(1,), (5, 1, 1), (7,), (2, 5, 6, 7)]:
        yield Case("PRelu", PICTURE, Weights(*slope))


def products():
    m, k, n = 5, 37, 19
    for flip_a, flip_b, c in product((0, 1), (0, 1), (None, (n,), (m, 1), (m, n), ())):
        a, b = Input(k, m) if flip_a else Input(m, k), Weights(n, k) if flip_b else Weights(k, n)
        addend = None if c is None else Weights(*c)
        yield Case("Gemm", a, b, addend, transA=flip_a, transB=flip_b)
        yield Case("Gemm", a, b, addend, transA=flip_a, transB=flip_b, alpha=0.5, beta=-2.0)
    yield Case("Gemm", Input(m, k), Input(k, n), Input(n))
    shapes = [
        ((1, 300), (300, 70)),
        ((2, 3, m, k), (k, n)),
        ((2, 1, m, k), (3, k, n)),
        ((k,), (2, k, n)),
        ((2, m, k), (k,)),
        ((k,), (k,)),
    ]
    for (a, b), kind in product(shapes, (Input, Weights)):
        yield Case("MatMul", Input(*a), kind(*b))


def normalisations():
    for x in (PICTURE, Input(2, 5, 9), Input(3, 5)):
        statistics = (Weights(5), Weights(5), Weights(5), Weights(5, low=0.1))
        yield Case("BatchNormalization", x, *statistics, epsilon=0.01)
    for opset, axis in product((11, 13), (0, 1, 2, -1)):
        yield Case("Softmax", PICTURE, opset=opset, axis=axis)
    for opset in (11, 13):
        yield Case("Softmax", Input(2, 3, 50, low=-500, high=500), opset=opset)


def reductions():
    for op in ("ReduceMean", "ReduceSum", "ReduceMax"):
        for axes, keep in product(([1], [2, 3], [0, -1], None), (0, 1)):
            yield Case(op, PICTURE, axes, opset=18, keepdims=keep)
        yield Case(op, PICTURE, opset=11, axes=[-2, 1])
        yield Case(op, PICTURE, opset=18, noop_with_empty_axes=1)
    for op, x in product(("GlobalAveragePool", "GlobalMaxPool"), (WIDE_RANGE, Input(2, 3, 11))):
        yield Case(op, x)


def resizes():
    roundings = ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
    modes = [{"mode": "linear"}, *({"mode": "nearest", "nearest_mode": r} for r in roundings)]
    coordinates = ("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric")
    targets = [
        ([1, 1, 2.0, 2.0], None),
        ([1, 1, 1.5, 0.75], None),
        (None, [2, 5, 13, 4]),
        (None, [2, 5, 1, 14]),
    ]
    for mode, rule, target in product(modes, coordinates, targets):
        yield Case("Resize", PICTURE, None, *target, coordinate_transformation_mode=rule, **mode)
    for mode in ("nearest", "linear"):
        yield Case("Resize", Input(1, 3, 9), None, [1, 1, 2.5], mode=mode)
        yield Case("Resize", PICTURE, None, [3.0, 2.0], opset=18, axes=[3, 2], mode=mode)
        yield Case("Resize", PICTURE, None, None, [9, 10], opset=18, axes=[2, 3], mode=mode)
        yield Case("Resize", PICTURE, [], [], [2, 5, 12, 14], opset=11, mode=mode)
        yield Case("Resize", PICTURE, [1, 1, 2.0, 3.0], opset=10, mode=mode)
        yield Case("Upsample", PICTURE, [1, 1, 2.0, 3.0], opset=9, mode=mode)


def pads():
    amounts = ([0, 0, 1, 2, 0, 0, 3, 0], [1, 2, 0, 0, 0, 1, 0, 4], [0, 0, -1, 2, 0, 0, 1, -2])
    for mode, amount in product(("constant", "reflect", "edge"), amounts):
        yield Case("Pad", PICTURE, amount, mode=mode)
    yield Case("Pad", PICTURE, amounts[0], 1.5)
    yield Case("Pad", PICTURE, [1, 2, 3, 0], None, [-1, 1], opset=18)
    yield Case("Pad", PICTURE, opset=10, pads=amounts[0], value=-1.0)


def selections():
    yield Case("Slice", PICTURE, [1, 2], [2, 4])
    yield Case("Slice", PICTURE, [-4, 1], [HUGE, -1], [-1, 1])
    yield Case("Slice", PICTURE, [0, 1], [100, 100], [2, 3], [2, 3])
    yield Case("Slice", PICTURE, [-1, 100], [-HUGE, 0], [1, 3], [-1, -2])
    yield Case("Slice", PICTURE, [3], [3], [1])
    yield Case("Slice", PICTURE, [-100, 1], [-HUGE, 3], None, [-1, 1])
    yield Case("Slice", PICTURE, opset=9, starts=[1], ends=[-1], axes=[2])
    for axis, indices in product((0, 1, -1), (1, [-1, 0, 0], [[0, 1], [1, -2]])):
        yield Case("Gather", PICTURE, indices, axis=axis)
    yield Case("Split", PICTURE, [1, 4], axis=1, outputs=2)
    yield Case("Split", PICTURE, axis=2, outputs=3)
    yield Case("Split", PICTURE, opset=18, axis=-1, num_outputs=3, outputs=3)
    yield Case("Split", PICTURE, opset=11, axis=3, split=[2, 5], outputs=2)
    for axis in (0, 1, 2, -1):
        yield Case("Concat", PICTURE, Weights(*PICTURE.shape), PICTURE, axis=axis)
    yield Case("Concat", Input(1, 3, 4, 5), Input(1, 18, 4, 5), axis=1)


def reshapes():
    for shape in ([10, 42], [0, -1, 7], [-1], [2, 1, 5, 2, 3, 7]):
        yield Case("Reshape", PICTURE, shape)
    for axis in (0, 1, -1, 4):
        yield Case("Flatten", PICTURE, axis=axis)
    for axes in (None, [0], [-2, 0]):
        yield Case("Squeeze", Input(1, 5, 1, 7), axes)
    yield Case("Squeeze", Input(1, 5, 1, 7), opset=11, axes=[2])
    yield Case("Unsqueeze", Input(5, 7), [-1, 0])
    yield Case("Unsqueeze", Input(5, 7), opset=11, axes=[1])
    for order in ([0, 2, 3, 1], [0, 3, 1, 2], [2, 0, 3, 1]):
        yield Case("Transpose", PICTURE, perm=order)
    yield Case("Transpose", PICTURE)


def constants():
    yield Case("Shape", PICTURE)
    yield Case("Shape", PICTURE, start=1, end=-1)
    yield Case("Constant", value_floats=[1.5, -2.0])
    yield Case("ConstantOfShape", [2, 3])


CASES = [
    *elementwise(),
    *broadcasts(),
    *products(),
    *normalisations(),
    *reductions(),
    *resizes(),
    *pads(),
    *selections(),
    *reshapes(),
    *constants(),
]
