"""The operators of encoders and recurrent networks, in forms that ONNX's own tests leave out."""

from itertools import product

import numpy as np

from tests.models.operators.case import Case, Input, Weights
from tests.models.oracles import onnx_reference

STEPS, BATCH, FEATURES, SIZE = 5, 4, 3, 6
LENGTHS = np.array([5, 2, 4, 0], np.int32)
PICTURE = Input(2, 6, 5, 7)


def recurrent():
    layers = [
        ("LSTM", 4, {}),
        ("LSTM", 4, {"clip": 0.7}),
        ("GRU", 3, {}),
        ("GRU", 3, {"linear_before_reset": 1}),
        ("RNN", 1, {}),
    ]
    directions = {"forward": 1, "reverse": 1, "bidirectional": 2}
    for (op, gates, extra), direction, lengths in product(layers, directions, (None, LENGTHS)):
        count = directions[direction]
        states = 2 if op == "LSTM" else 1
        yield Case(
            op,
            Input(STEPS, BATCH, FEATURES),
            Weights(count, gates * SIZE, FEATURES, low=-0.5, high=0.5),
            Weights(count, gates * SIZE, SIZE, low=-0.5, high=0.5),
            Weights(count, 2 * gates * SIZE),
            lengths,
            *[Input(count, BATCH, SIZE)] * states,
            *[Weights(count, 3 * SIZE)] * (states - 1),
            outputs=1 + states,
            hidden_size=SIZE,
            direction=direction,
            **extra,
        )
    weights = Weights(1, SIZE, FEATURES), Weights(1, SIZE, SIZE)
    yield Case(
        "RNN", Input(STEPS, BATCH, FEATURES), *weights, hidden_size=SIZE, activations=["Relu"]
    )


def einsum():
    for equation, *shapes in [
        ("bhqd,bhkd->bhqk", (2, 3, 4, 5), (2, 3, 6, 5)),
        ("bhwc,hkc->bhwk", (2, 3, 4, 5), (3, 6, 5)),
        ("bqnc,bnchw->bqnhw", (2, 3, 4, 5), (2, 4, 5, 2, 3)),
        ("...ij,...jk", (2, 1, 3, 4), (1, 5, 4, 2)),
        ("i,j->ji", (3,), (4,)),
        ("ij,ij->", (3, 4), (3, 4)),
        ("abc,cd->d", (2, 3, 4), (4, 5)),
        ("ij,jk,kl->il", (2, 3), (3, 4), (4, 5)),
        ("iji->j", (3, 4, 3)),
    ]:
        yield Case("Einsum", *(Input(*shape) for shape in shapes), equation=equation)


def resampling():
    coordinates = ("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric")
    for mode, sizes in product(coordinates, ([2, 6, 11, 16], [2, 6, 3, 4])):
        attributes = {"mode": "cubic", "coordinate_transformation_mode": mode}
        yield Case("Resize", PICTURE, None, None, sizes, **attributes)
    for mode in ("linear", "cubic"):
        attributes = {"mode": mode, "antialias": 1, "oracle": onnx_reference}
        yield Case("Resize", PICTURE, None, None, [2, 6, 2, 10], opset=18, **attributes)
    borders = ("zeros", "border", "reflection")
    for mode, border, corners in product(("linear", "nearest", "cubic"), borders, (0, 1)):
        attributes = {"mode": mode, "padding_mode": border, "align_corners": corners}
        grid = Input(2, 4, 9, 2, low=-1.3, high=1.3)
        yield Case("GridSample", PICTURE, grid, opset=20, **attributes)


def others():
    yield Case("GroupNormalization", PICTURE, Weights(6), Weights(6), opset=21, num_groups=3)
    yield Case("InstanceNormalization", Input(2, 3, 50), Weights(3), Weights(3))
    yield Case("LayerNormalization", PICTURE, Weights(5, 7), axis=-2)
    yield Case("LogSoftmax", Input(3, 4, 5, low=-200, high=200), opset=11)
    yield Case("ReduceLogSumExp", Input(3, 40, low=-200, high=200), opset=13, axes=[1])
    yield Case("TopK", Input(3, 200, 2), [17], outputs=2, axis=1)
    yield Case("TopK", Input(4, 9), opset=9, outputs=2, k=9)
    yield Case("Tile", PICTURE, [2, 1, 3, 2])
    yield Case("GatherND", PICTURE, [[[0, -1], [5, 2]], [[-6, 0], [3, 4]]], batch_dims=1)
    yield Case("Pad", PICTURE, [0, 0, 2, 1, 0, 1, 0, 3], opset=19, mode="wrap")
    yield Case("GlobalLpPool", PICTURE, p=3)
    yield Case("DynamicQuantizeLinear", PICTURE, outputs=3)


CASES = [*recurrent(), *einsum(), *resampling(), *others()]
