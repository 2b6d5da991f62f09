"""Networks that ONNX Runtime has quantised run as integers, and agree with it."""

import itertools

import numpy as np
import onnx
import pytest
from onnx import numpy_helper, parser
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType

from bench.engines import inlay
from bench.suite import SUITE
from tests.models.oracles import onnx_reference, onnx_runtime

SHAPE = (1, 4, 8, 8)

# Each network's body, and the shapes of its seeded weights.
NETWORKS = {
    "classifier": (
        """a = Conv<pads = [1, 1, 1, 1]>(x, w0, b0)
           b = Relu(a)
           c = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(b)
           d = Conv<group = 6, pads = [1, 1, 1, 1]>(c, w1)
           e = Add(c, d)
           f = GlobalAveragePool(e)
           g = Flatten(f)
           y = Gemm<transB = 1>(g, w2, b2)""",
        {"w0": (6, 4, 3, 3), "b0": (6,), "w1": (6, 1, 3, 3), "w2": (9, 6), "b2": (9,)},
    ),
    "gates": (
        """a = Sigmoid(x)
           b = Mul(x, a)
           c = LeakyRelu<alpha = 0.2>(x)
           d = Concat<axis = 1>(b, c)
           y = AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(d)""",
        {},
    ),
    "attention": (
        """a = MatMul(x, w)
           b = Transpose<perm = [0, 1, 3, 2]>(a)
           c = MatMul(a, b)
           y = Softmax(c)""",
        {"w": (8, 5)},
    ),
    "upscaler": (
        """a = ConvTranspose<strides = [2, 2]>(x, w, bias)
           scales = Constant<value = float[4] {1, 1, 2, 2}>()
           y = Resize<mode = "linear">(a, , scales)""",
        {"w": (4, 3, 3, 3), "bias": (3,)},
    ),
}

CASES = list(itertools.product(NETWORKS, [QuantFormat.QDQ, QuantFormat.QOperator]))
CASES.remove(("upscaler", QuantFormat.QOperator))  # That format has no ConvTranspose.


def make_network(body, weights, dtype=np.float32):
    element = {np.float32: "float", np.float16: "float16"}[dtype]
    model = parser.parse_model(
        f"""<ir_version: 9, opset_import: ["": 19]>
        network ({element}{list(SHAPE)} x) => ({element}[] y) {{ {body} }}"""
    )
    random = np.random.default_rng(0)
    for name, shape in weights.items():
        values = random.uniform(-0.5, 0.5, shape).astype(dtype)
        model.graph.initializer.append(numpy_helper.from_array(values, name))
    return onnx.shape_inference.infer_shapes(model)


def make_input(dtype=np.float32):
    return np.random.default_rng(1).uniform(-1, 2, SHAPE).astype(dtype)


class OneInput(quantization.CalibrationDataReader):
    def __init__(self):
        self.inputs = iter([{"x": make_input()}])

    def get_next(self):
        return next(self.inputs, None)


@pytest.fixture
def quantize(tmp_path):
    def quantize(network, **options):
        source, file = tmp_path / "float.onnx", tmp_path / "quantized.onnx"
        onnx.save(make_network(*network), source)
        quantization.quantize_static(source, file, OneInput(), **options)
        return file

    return quantize


def float_steps(file):
    """The steps that compute in floating point, by operator, with their reasons."""
    steps = inlay.call("plan", file)["steps"]
    return {step["op"]: step["float_reason"] for step in steps if step["float_reason"]}


def assert_integer(file, *options):
    """No layer stays in float, and only the last step that computes has a float result."""
    steps = [step for step in inlay.call("plan", file, *options)["steps"] if step["op"] != "copy"]
    assert [step["name"] for step in steps if step["float_reason"]] == []
    assert [step["name"] for step in steps[:-1] if step["output"].startswith("f")] == []


def output_step(model):
    (last,) = (node for node in model.graph.node if node.output[0] == "y")
    (scale,) = (tensor for tensor in model.graph.initializer if tensor.name == last.input[1])
    return numpy_helper.to_array(scale)


@pytest.mark.parametrize("per_channel", [False, True], ids=["per_tensor", "per_channel"])
@pytest.mark.parametrize("activations", [QuantType.QUInt8, QuantType.QInt8], ids=str)
@pytest.mark.parametrize(("name", "form"), CASES, ids=str)
def test_small_network(run, quantize, name, form, activations, per_channel):
    # With 7-bit weights, ONNX Runtime's AVX2 kernels cannot saturate their 16-bit sums.
    file = quantize(
        NETWORKS[name],
        quant_format=form,
        activation_type=activations,
        per_channel=per_channel,
        reduce_range=form == QuantFormat.QOperator,
    )
    assert_integer(file)
    model, x = onnx.load(file), make_input()
    (expected,) = onnx_runtime(model, [x])
    (actual,) = run(file, [x])
    steps = np.abs(actual - expected) / output_step(model)
    assert steps.max() < 1.01
    assert steps.mean() < 0.15


@pytest.mark.parametrize("name", ["resnet50_int8", "mobilenet_v2_int8"])
def test_classifier(run, data, name):
    file, shape = SUITE[name].file(data), SUITE[name].shape
    assert_integer(file, "--shape", "x".join(map(str, shape)))
    x = SUITE[name].make_input(data, shape)
    (expected,) = onnx_runtime(onnx.load(file), [x])
    (actual,) = run(file, [x])
    assert actual.argmax() == expected.argmax()


def test_plan_says_what_stayed_in_float(quantize, tmp_path):
    body = """a = Conv(x, w)
              b = Sigmoid(a)
              c = Div(a, b)
              y = Conv(c, v)"""
    file = quantize((body, {"w": (4, 4, 1, 1), "v": (4, 4, 1, 1)}))
    converted = tmp_path / "converted.inlay"
    inlay.call("convert", file, "-o", converted)
    for model in (file, converted):
        assert list(float_steps(model).values()) == ["divide has no quantised form"]


def test_half_precision(run, tmp_path):
    model, x = make_network(*NETWORKS["classifier"], np.float16), make_input(np.float16)
    onnx.save(model, tmp_path / "half.onnx")
    (actual,) = run(tmp_path / "half.onnx", [x])
    np.testing.assert_allclose(actual, onnx_reference(model, [x])[0], atol=0.01, strict=True)
    assert float_steps(tmp_path / "half.onnx") == {}
