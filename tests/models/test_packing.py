"""Real models' arenas come near their lower bounds, and hard published problems fit."""

import csv
import itertools

import pytest

from bench.engines import inlay
from bench.suite import SUITE

CAPACITY = 1_048_576

# The models of the data folder that the suite lacks, with a shape if they need one.
OTHER_MODELS = {
    "face_detection_short_range.tflite": None,
    "fsrcnn_x2.onnx": (1, 3, 360, 640),
    "kws_ref_model.tflite": None,
    "person_detect.tflite": None,
    "pretrainedResnet.tflite": None,
    "pretrainedResnet_quant.tflite": None,
    "vww_96_int8.tflite": None,
}


def read_table(file):
    with file.open() as lines:
        return [{name: int(text) for name, text in row.items()} for row in csv.DictReader(lines)]


def overlap(a, b):
    in_time = a["lower"] < b["upper"] and b["lower"] < a["upper"]
    in_space = a["offset"] < b["offset"] + b["size"] and b["offset"] < a["offset"] + a["size"]
    return in_time and in_space


@pytest.mark.parametrize("name", "ABCDEFGHIJK")
def test_hard_problem_fits(data, tmp_path, name):
    problem = data / "packing" / f"{name}.{CAPACITY}.csv"
    report = inlay.call("pack", problem, "--capacity", CAPACITY, "-o", tmp_path / "packed.csv")
    buffers = read_table(tmp_path / "packed.csv")
    assert not any(overlap(a, b) for a, b in itertools.combinations(buffers, 2))
    assert min(b["offset"] for b in buffers) == 0
    assert max(b["offset"] + b["size"] for b in buffers) == report["arena_bytes"] <= CAPACITY
    for buffer in buffers:
        del buffer["offset"]
    assert buffers == read_table(problem)


@pytest.mark.parametrize("threads", [1, 2, 8])
@pytest.mark.parametrize("name", [*SUITE, *OTHER_MODELS])
def test_arena_is_near_its_lower_bound(data, name, threads):
    if name in SUITE:
        file, shape = SUITE[name].file(data), SUITE[name].shape
    else:
        file, shape = data / "models" / name, OTHER_MODELS[name]
    options = ["--shape", "x".join(map(str, shape))] if shape else []
    memory = inlay.call("plan", file, "--threads", threads, *options)["memory"]
    assert memory["lower_bound_bytes"] <= memory["arena_bytes"]
    assert memory["arena_bytes"] <= 1.01 * memory["lower_bound_bytes"]
