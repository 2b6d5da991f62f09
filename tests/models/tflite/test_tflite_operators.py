"""Each imported TFLite operator, alone in a model, gives LiteRT's result."""

import struct

import numpy as np
import pytest
from ai_edge_litert.schema_py_generated import ActivationFunctionType, Padding
from flatbuffers import flexbuffers

from bench.suite.tflite_writer import Quantization, Writer, options
from bench.tensors import TOLERANCE, relative_error
from tests.models.operators.case import Input, Weights
from tests.models.tflite import mediapipe
from tests.models.tflite.litert import XNNPACK, litert

IMAGE = Input(2, 6, 8, 4)
RELU6 = {"fusedActivationFunction": ActivationFunctionType.RELU6}
STRIDES = {"strideH": 2, "strideW": 3}
POOLS = [
    options("Pool2D", padding=padding, filterHeight=3, filterWidth=4, **STRIDES, **RELU6)
    for padding in (Padding.SAME, Padding.VALID)
]
COORDINATES = [{}, {"alignCorners": True}, {"halfPixelCenters": True}]
PADS = [[0, 1], [2, 0], [1, 3], [0, 2]]
SLICED = [1, 4, 5, 2]

# An operator, its operands (of which lists are i32 constants), and its options.
# Those of the first kind keep their input's quantisation.
MOVING = [
    *(("AVERAGE_POOL_2D", [IMAGE], table) for table in POOLS),
    *(("MAX_POOL_2D", [IMAGE], table) for table in POOLS),
    *(
        (name, [IMAGE, size], options(table, **fields))
        for name, table in [
            ("RESIZE_BILINEAR", "ResizeBilinear"),
            ("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor"),
        ]
        for fields in COORDINATES
        for size in ([12, 13], [4, 3])
    ),
    # 22 * f32(26 / 44) is just under 13.
    ("RESIZE_NEAREST_NEIGHBOR", [Input(1, 26, 2, 1), [44, 2]], options("ResizeNearestNeighbor")),
    ("CONCATENATION", [IMAGE, Input(2, 6, 3, 4)], options("Concatenation", axis=-2)),
    ("DEPTH_TO_SPACE", [Input(2, 3, 5, 18)], options("DepthToSpace", blockSize=3)),
    ("EXPAND_DIMS", [IMAGE, -2], None),
    ("GATHER", [IMAGE, [[5, 0], [2, 2]]], options("Gather", axis=1)),
    ("MIRROR_PAD", [IMAGE, PADS], options("MirrorPad")),
    ("PACK", [Input(3, 4), Input(3, 4)], options("Pack", valuesCount=2, axis=-1)),
    ("PAD", [IMAGE, PADS], None),
    ("PADV2", [IMAGE, PADS, Weights(1)], None),
    ("REDUCE_MAX", [IMAGE, [1, -1]], options("Reducer")),
    ("RESHAPE", [IMAGE, [4, -1]], None),
    ("RESHAPE", [IMAGE], options("Reshape", newShape=[-1, 3])),
    ("SLICE", [IMAGE, [1, 2, 0, 1], [1, -1, 5, 2]], None),
    ("SPACE_TO_DEPTH", [IMAGE], options("SpaceToDepth", blockSize=2)),
    ("SPLIT", [2, IMAGE], options("Split", numSplits=4)),
    ("SQUEEZE", [Input(1, 3, 1, 2)], options("Squeeze")),
    ("SQUEEZE", [Input(1, 3, 1, 2)], options("Squeeze", squeezeDims=[-2])),
    (
        "STRIDED_SLICE",
        [IMAGE, [-1, 3, 6, 1], [0, 1, 2, -1], [1, -2, -1, 1]],
        options("StridedSlice", beginMask=0b1010, endMask=0b0100, shrinkAxisMask=0b0001),
    ),
    ("TRANSPOSE", [IMAGE, [2, 0, 3, 1]], None),
]
COMPUTING = [
    *((name, [IMAGE], None) for name in ["HARD_SWISH", "RELU", "RELU6", "RELU_N1_TO_1"]),
    *(
        (name, [IMAGE, Input(8, 1)], options(name.title(), **RELU6))
        for name in ["ADD", "SUB", "MUL"]
    ),
    ("LEAKY_RELU", [IMAGE], options("LeakyRelu", alpha=0.3)),
    ("MEAN", [IMAGE, [1, 2, -2]], options("Reducer", keepDims=True)),
    ("PRELU", [IMAGE, Weights(1, 1, 4)], None),
    ("RELU_0_TO_1", [IMAGE], None),
    ("SUM", [IMAGE, [0]], options("Reducer")),
]
FLOAT_ONLY = [
    *((name, [IMAGE], None) for name in ["FLOOR", "LOGISTIC", "TANH"]),
    ("BATCH_MATMUL", [Input(2, 5, 3), Input(4, 5)], options("BatchMatMul", adjX=True, adjY=True)),
    ("CONV_2D", [IMAGE, Weights(6, 3, 2, 2), Weights(6)], options("Conv2D", **STRIDES)),
    ("DIV", [IMAGE, Input(4, low=1)], options("Div", **RELU6)),
    ("FULLY_CONNECTED", [IMAGE, Weights(5, 32), Weights(5)], options("FullyConnected")),
    ("FULLY_CONNECTED", [IMAGE, Weights(5, 4)], options("FullyConnected", keepNumDims=True)),
    ("SOFTMAX", [IMAGE], options("Softmax", beta=0.5)),
    ("SQRT", [Input(7, low=0)], None),
]

STORED = Quantization(1 / 60, 5)
RESCALED = Quantization(1 / 45, -20)


def add_operands(writer, operands, quantization=None):
    """The operands' tensors, and an array for each one that is an input."""
    random = np.random.default_rng(0)
    tensors, inputs = [], {}
    for operand in operands:
        if not isinstance(operand, Input):
            tensors.append(writer.integers(operand))
            continue
        x = operand.draw(random)
        if quantization:
            x = np.int8(np.round(x / quantization.scale) + quantization.zero_point)
        if isinstance(operand, Weights):
            tensors.append(writer.constant(x, quantization))
        else:
            tensors.append(writer.tensor(x.shape, x.dtype, quantization))
            inputs[tensors[-1]] = x
    return tensors, inputs


@pytest.fixture
def both_results(run_contents):
    def both_results(case, input_stored=None, output_stored=None):
        name, operands, table = case
        writer = Writer()
        tensors, inputs = add_operands(writer, operands, input_stored)
        dtype = np.int8 if output_stored else np.float32
        count = getattr(table, "numSplits", 1)
        shape = SLICED if name == "SLICE" else [1]  # LiteRT infers every other output's.
        outputs = [writer.tensor(shape, dtype, output_stored) for _ in range(count)]
        writer.builtin(name, tensors, outputs, table)
        model, arrays = writer.finish(inputs, outputs), list(inputs.values())
        return np.stack(run_contents(model, arrays, output_count=count)), np.stack(
            litert(model, arrays)
        )

    return both_results


def name_of(case):
    return case[0]


@pytest.mark.parametrize("case", MOVING + COMPUTING + FLOAT_ONLY, ids=name_of)
def test_float(both_results, case):
    assert relative_error(*both_results(case)) <= 1e-6


@pytest.mark.parametrize("case", MOVING + COMPUTING, ids=name_of)
def test_int8_is_within_one_step(both_results, case):
    actual, expected = both_results(case, STORED, STORED if case in MOVING else RESCALED)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1, strict=True)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [("QUANTIZE", None, STORED), ("QUANTIZE", STORED, RESCALED), ("DEQUANTIZE", STORED, None)],
)
def test_change_of_type(both_results, name, before, after):
    actual, expected = both_results((name, [IMAGE], None), before, after)
    np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1 if after else 0, strict=True)


def test_dynamic_range_weights_act_as_their_real_numbers(run_contents):
    random = np.random.default_rng(0)
    stored, scales = (
        random.integers(-127, 128, (1, 3, 3, 4), np.int8),
        np.float32([1, 2, 3, 4]) / 99,
    )
    x = IMAGE.draw(random)

    def model(*weights):
        writer = Writer()
        image, y = writer.tensor(x.shape, np.float32), writer.tensor([1], np.float32)
        operands = [image, writer.constant(*weights), writer.constant(scales)]
        table = options("DepthwiseConv2D", depthMultiplier=1, **STRIDES)
        writer.builtin("DEPTHWISE_CONV_2D", operands, [y], table)
        return writer.finish([image], [y])

    (y,) = run_contents(model(stored, Quantization(scales, 0, 3)), [x])
    assert relative_error(y, litert(model(stored * scales), [x])[0]) <= 1e-6


def test_resize_with_an_open_batch(run_contents):
    writer = Writer()
    image, y = writer.tensor([1, 6, 8, 4], np.float32), writer.tensor([1], np.float32)
    writer.graph.tensors[image].shapeSignature = [-1, 6, 8, 4]
    table = options("ResizeBilinear")
    writer.builtin("RESIZE_BILINEAR", [image, writer.integers([9, 5])], [y], table)
    model, x = writer.finish([image], [y]), IMAGE.draw(np.random.default_rng(0))
    assert relative_error(*run_contents(model, [x]), *litert(model, [x])) <= 1e-6


def custom_model(name, version, operands, data, output_shape=(1,)):
    writer = Writer()
    tensors, inputs = add_operands(writer, operands)
    y = writer.tensor(output_shape, np.float32)
    writer.custom(name, version, tensors, [y], data)
    return writer.finish(inputs, [y]), list(inputs.values())


@pytest.mark.parametrize(("padding", "sides"), [(1, (12, 18)), (2, (13, 19))])
def test_convolution_2d_transpose_bias(run_contents, padding, sides):
    operands = [Input(1, 6, 6, 4), Weights(5, 3, 4, 4), Weights(5)]
    data = struct.pack("<3i", padding, 3, 2)
    model, inputs = custom_model("Convolution2DTransposeBias", 1, operands, data, (1, *sides, 5))
    assert relative_error(*run_contents(model, inputs), *litert(model, inputs, XNNPACK)) <= 1e-6


CROP = {"output_height": 5, "output_width": 7}
FIT = CROP | {
    "left_rotation_idx": 7,
    "right_rotation_idx": 2,
    "target_rotation_radians": 0.75,
    "scale_x": 1.5,
    "scale_y": 2.25,
    "subset_idxs": [0, 3, 4, 8],
}


@pytest.mark.parametrize(
    ("name", "operands", "fields"),
    [
        ("Landmarks2TransformMatrix", [Input(1, 9, 3)], FIT),
        ("Landmarks2TransformMatrix", [Input(1, 9, 3)], FIT | {"left_rotation_idx": 2}),
        ("TransformLandmarks", [Input(1, 9, 2), Input(1, 4, 4)], {}),
        ("TransformLandmarks", [Input(1, 9, 3), Input(1, 4, 4)], {}),
        ("TransformTensorBilinear", [Input(1, 6, 9, 3), Input(1, 4, 4, low=0, high=1)], CROP),
    ],
)
def test_landmark_operator(run_contents, name, operands, fields):
    builder = flexbuffers.Builder()
    with builder.Map():
        for key, value in fields.items():
            builder.Key(key)
            (builder.TypedVectorFromElements if isinstance(value, list) else builder.Add)(value)
    model, inputs = custom_model(name, 2, operands, bytes(builder.Finish()))
    expected = mediapipe.OPERATORS[name](fields, *inputs)
    assert relative_error(*run_contents(model, inputs), expected) <= TOLERANCE
