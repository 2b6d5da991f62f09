"""Published TFLite models agree with LiteRT, and do their jobs."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from PIL import Image

from bench.engines import inlay
from bench.suite.inputs import PHOTOS, portrait
from bench.suite.tflite_writer import serialize
from bench.tensors import TOLERANCE, relative_error
from tests.models.tflite import mediapipe
from tests.models.tflite.litert import REFERENCE, XNNPACK, litert

FLOAT_MODELS = ["face_detection_short_range", "pretrainedResnet", "selfie_segmentation"]
INT8_MODELS = ["kws_ref_model", "person_detect", "pretrainedResnet_quant", "vww_96_int8"]
FACE = (150, 50, 300, 200)  # The left, top, right and bottom of the astronaut's.


def input_shape(contents):
    graph = schema.ModelT.InitFromPackedBuf(contents).subgraphs[0]
    return tuple(graph.tensors[graph.inputs[0]].shape)


def oracle(contents, x):
    if b"TransformLandmarks" in contents:
        return mediapipe.litert_and_numpy(contents, [x])
    return litert(
        contents, [x], XNNPACK if b"Convolution2DTransposeBias" in contents else REFERENCE
    )


def with_vectors_quantized_along_axis_0(contents):
    """person_detect says 3 for its biases, which only TFLite Micro overlooks."""
    model = schema.ModelT.InitFromPackedBuf(contents)
    for tensor in model.subgraphs[0].tensors:
        if tensor.quantization and np.size(tensor.shape) == 1:
            tensor.quantization.quantizedDimension = 0
    return serialize(model)


@pytest.fixture
def outputs_of(run, tmp_path):
    """Inlay's outputs for a model, which are the same bytes once it has been converted."""

    def outputs_of(contents, x, count=1):
        original, converted = tmp_path / "model.tflite", tmp_path / "model.inlay"
        original.write_bytes(contents)
        inlay.call("convert", original, "-o", converted)
        outputs = run(original, [x], output_count=count)
        np.testing.assert_equal(run(converted, [x], output_count=count), outputs)
        return outputs

    return outputs_of


@pytest.fixture
def check_float(outputs_of):
    def check_float(contents, x):
        expected = oracle(contents, x)
        outputs = outputs_of(contents, x, len(expected))
        assert max(map(relative_error, outputs, expected)) <= TOLERANCE

    return check_float


def face(data):
    picture = Image.open(data / "photos/astronaut.png").convert("RGB").resize((192, 192), box=FACE)
    return np.asarray(picture, np.float32)[None] / 255


@pytest.mark.parametrize("name", FLOAT_MODELS)
def test_float_model(data, check_float, name):
    contents = (data / f"models/{name}.tflite").read_bytes()
    check_float(contents, portrait(data, input_shape(contents)))


@pytest.mark.parametrize("name", mediapipe.MODELS)
def test_mediapipe_model(data, check_float, name):
    contents = mediapipe.model_contents(name)
    is_mesh = name.startswith("face_landmark")
    check_float(contents, face(data) if is_mesh else portrait(data, input_shape(contents)))


def test_open_batch(data, check_float):
    x = portrait(data, (1, 32, 32, 3)) * np.float32([255, 128, 64]).reshape(3, 1, 1, 1)
    check_float((data / "models/pretrainedResnet.tflite").read_bytes(), x)


def test_attention_finds_the_lips_and_eyes_where_the_plain_mesh_does(data, run_contents):
    plain, _ = run_contents(mediapipe.model_contents("face_landmark"), [face(data)], output_count=2)
    attention = mediapipe.model_contents("face_landmark_with_attention")
    _, *parts = run_contents(attention, [face(data)], output_count=7)
    # Each part starts at a corner of the mouth or of an eye, which has this place in the mesh.
    for part, corner in zip(parts, [61, 33, 263], strict=False):
        assert part.ravel()[:2] == pytest.approx(plain.reshape(-1, 3)[corner, :2], abs=3)


@pytest.mark.parametrize("name", INT8_MODELS)
def test_int8_model_picks_the_same_class(data, outputs_of, name):
    contents = (data / f"models/{name}.tflite").read_bytes()
    shape = input_shape(contents)
    for photo in PHOTOS:
        picture = Image.open(data / f"photos/{photo}.png").convert("RGB" if shape[3] == 3 else "L")
        pixels = np.asarray(picture.resize((shape[2], shape[1])), int).reshape(shape)
        x = (pixels - 128).astype(np.int8)
        (expected,) = litert(with_vectors_quantized_along_axis_0(contents), [x])
        (y,) = outputs_of(contents, x)
        assert (y.dtype, y.argmax()) == (np.int8, expected.argmax())


@pytest.mark.parametrize(("photo", "expected"), [("no_person", 0), ("person", 1)])
def test_person_detector(data, run, photo, expected):
    # These pictures' bytes are the model's signed numbers already.
    x = np.asarray(Image.open(data / f"photos/{photo}.bmp")).view(np.int8).reshape(1, 96, 96, 1)
    (y,) = run(data / "models/person_detect.tflite", [x])
    assert y.argmax() == expected
