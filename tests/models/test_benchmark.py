"""The benchmark's own arithmetic: its floors, its ratios and its verdicts."""

from dataclasses import replace

import pytest

from bench.engines import ENGINES, INLAY, LITE_RT, MNN, NCNN
from bench.engines.engine import Job, Measurement
from bench.floor import direct_flops
from bench.forms import write_forms
from bench.report import report
from bench.results import Result, targets
from bench.suite import SUITE
from bench.tensors import INT8_TOLERANCE, TOLERANCE, relative_error


def result(model, *medians):
    """From each engine's median in each round, or None if it cannot run the model."""
    rounds = {
        engine.name: [Measurement(ms - 1, ms, 30, rss_growth_bytes=5 << 20) for ms in times]
        for engine, times in zip(ENGINES, medians, strict=False)
        if times
    }
    return Result(model, threads=1, flops=800_000_000, peak_gflops=100, rounds=rounds)


RESULTS = [
    result("fsrcnn", [50, 10], [20, 21], [15, 16], None),
    result("resnet50", [10], [8], [9], [12]),
    result("selfie", [2], None, None, [3]),
    result("resnet50_int8", [5], [7], [6], [8]),
]


# The classifiers are commonly quoted at 4.09 and 0.30 G products. DCGAN's five layers are summed.
@pytest.mark.parametrize(
    ("name", "products"),
    [
        ("resnet50", pytest.approx(4.09e9, abs=5e6)),
        ("mobilenet_v2", pytest.approx(0.30e9, abs=5e6)),
        ("ocr_recogniser", pytest.approx(0.70e9, abs=1e7)),  # With products of two tensors.
        ("dcgan", 16 * (100 * 512 + 3 * (4 * 4 * 512 * 256) + 32 * 32 * 64 * 3)),
    ],
)
def test_direct_flops(data, name, products):
    assert direct_flops(SUITE[name].with_fixed_shape(data)) / 2 == products


def test_one_slow_model_misses_its_target_though_the_mean_holds():
    mean, weakest, *_ = targets(RESULTS)
    assert (mean.speedup, mean.holds()) == (pytest.approx((2 * 0.8) ** 0.5), True)
    assert (weakest.speedup, weakest.holds()) == (0.8, False)


def test_selfie_and_int8_have_their_own_rivals():
    assert [(t.subject, t.speedup, t.rival, t.holds()) for t in targets(RESULTS)][2:] == [
        ("selfie", 1.5, "LiteRT", True),
        ("resnet50_int8", 1.2, "the fastest peer", True),
        ("resnet50_int8", 2, "Inlay's f32", False),
    ]


def test_report_flags_a_damaged_int8_output():
    damaged = replace(RESULTS[-1], errors={"Inlay": 0.01, "OpenVINO": 0.08})
    assert "resnet50_int8: Inlay 1.0%, OpenVINO 8.0% (DAMAGED)." in report([damaged])


@pytest.mark.parametrize(
    ("name", "tolerance"), [("dcgan", TOLERANCE), ("mobilenet_v2_int8", INT8_TOLERANCE)]
)
def test_peers_with_formats_of_their_own_are_given_the_same_network(
    data, tmp_path, name, tolerance
):
    entry = write_forms(SUITE[name], data, tmp_path)

    def output(engine, form):
        return form.in_model_layout(engine.infer(Job(form.model, [form.input], 1, 0, 0)))

    expected = output(entry.oracle, entry.forms[INLAY])
    for peer in [LITE_RT] if SUITE[name].is_int8() else [LITE_RT, NCNN, MNN]:
        assert relative_error(output(peer, entry.forms[peer]), expected) <= tolerance


def test_report_uses_each_engines_best_round():
    lines = report(RESULTS).splitlines()
    row = next(line for line in lines if "| fsrcnn " in line).replace("|", "").split()
    assert row == ["fsrcnn", "10.00", "20.00", "15.00", "2.00x", "1.50x", "8.00", "1.25"]
    assert "- MISSED: weakest model, resnet50: 0.80x ONNX Runtime; the target is 0.85x." in lines
