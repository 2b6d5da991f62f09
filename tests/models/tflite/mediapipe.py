"""The models in MediaPipe's wheel, and a NumPy statement of the operators that LiteRT lacks."""

import subprocess
import sys
import zipfile

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

from bench.paths import CACHE
from bench.suite.tflite_writer import serialize
from tests.models.tflite.litert import litert

VERSION = "0.10.21"  # Later wheels leave the models out.
MODELS = [
    "face_detection_full_range_sparse",
    "face_detection_short_range",
    "face_landmark",
    "face_landmark_with_attention",
    "hand_landmark_full",
    "hand_landmark_lite",
    "hand_recrop",
    "iris_landmark",
    "palm_detection_full",
    "palm_detection_lite",
    "pose_detection",
    "pose_landmark_full",
    "selfie_segmentation",
    "selfie_segmentation_landscape",
]


def model_contents(name):
    folder, pattern = CACHE / "wheels", f"mediapipe-{VERSION}-*.whl"
    if not any(folder.glob(pattern)):
        download = ["pip", "download", "--no-deps", f"--dest={folder}", f"mediapipe=={VERSION}"]
        subprocess.run([sys.executable, "-m", *download], check=True)
    with zipfile.ZipFile(next(folder.glob(pattern))) as wheel:
        (path,) = (path for path in wheel.namelist() if path.endswith(f"/{name}.tflite"))
        return wheel.read(path)


# Points are complex numbers, so a product turns them.


def _points(landmarks):
    return landmarks[0, :, 0].astype(float) + 1j * landmarks[0, :, 1]


def _transformed(points, matrix):
    x_step, y_step, _, origin = matrix[0, 0].astype(float) + 1j * matrix[0, 1]
    return origin + points.real * x_step + points.imag * y_step


def landmarks_to_transform_matrix(options, landmarks):
    points = _points(landmarks)
    line = points[options["right_rotation_idx"]] - points[options["left_rotation_idx"]]
    turn = np.exp(1j * (np.angle(line) - options["target_rotation_radians"]))
    level = points[options["subset_idxs"]] / turn
    low = complex(level.real.min(), level.imag.min())
    high = complex(level.real.max(), level.imag.max())
    width, height = options["scale_x"] * (high - low).real, options["scale_y"] * (high - low).imag
    x_step, y_step = width / options["output_width"], 1j * height / options["output_height"]
    columns = turn * np.array([x_step, y_step, 0, (low + high - complex(width, height)) / 2])
    return np.array([[columns.real, columns.imag, [0, 0, 1, 0], [0, 0, 0, 1]]], np.float32)


def transform_landmarks(options, landmarks, matrix):
    points = _transformed(_points(landmarks), matrix)
    result = landmarks.copy()
    result[0, :, 0], result[0, :, 1] = points.real, points.imag
    return result


def transform_tensor_bilinear(options, image, matrix):
    def weights(positions, size):
        tent = np.maximum(1 - abs(positions[..., None] - np.arange(size)), 0)
        return tent * ((positions >= 0) & (positions <= size - 1))[..., None]

    y, x = np.mgrid[: options["output_height"], : options["output_width"]]
    half = 0.5 + 0.5j
    sources = _transformed(x + 1j * y + half, matrix) - half
    rows, columns = weights(sources.imag, image.shape[1]), weights(sources.real, image.shape[2])
    return np.einsum("yxh,yxw,nhwc->nyxc", rows, columns, image, optimize=True).astype(np.float32)


OPERATORS = {
    "Landmarks2TransformMatrix": landmarks_to_transform_matrix,
    "TransformLandmarks": transform_landmarks,
    "TransformTensorBilinear": transform_tensor_bilinear,
}


def litert_and_numpy(contents, inputs):
    """Cuts the custom operators out, and lets LiteRT and NumPy take turns until both agree."""
    model = schema.ModelT.InitFromPackedBuf(contents)
    graph, codes = model.subgraphs[0], model.operatorCodes
    custom = [op for op in graph.operators if codes[op.opcodeIndex].customCode]
    graph.operators = [op for op in graph.operators if op not in custom]
    cut = {op.outputs[0]: np.zeros(graph.tensors[op.outputs[0]].shape, np.float32) for op in custom}
    outputs = list(graph.outputs)
    graph.inputs = [*graph.inputs, *cut]
    graph.outputs = list({*outputs, *(i for op in custom for i in op.inputs)} - set(cut))
    rest = serialize(model)

    while True:
        before = list(cut.values())
        values = dict(zip(graph.outputs, litert(rest, [*inputs, *before]), strict=True))
        for op in custom:
            options = op.customOptions is not None and flexbuffers.Loads(bytes(op.customOptions))
            compute = OPERATORS[codes[op.opcodeIndex].customCode.decode()]
            result = compute(options, *(values[i] for i in op.inputs))
            values[op.outputs[0]] = cut[op.outputs[0]] = result
        if all(map(np.array_equal, before, cut.values())):
            return [values[i] for i in outputs]
