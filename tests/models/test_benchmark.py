"""The benchmark's own arithmetic: its floors, its ratios and its verdicts."""

import pytest

from bench.engines.engine import Measurement
from bench.floor import direct_flops
from bench.report import report
from bench.results import Result, targets
from bench.suite import SUITE


def result(model, inlay, onnx_runtime, openvino):
    """From each engine's median in each round."""
    medians = {"Inlay": inlay, "ONNX Runtime": onnx_runtime, "OpenVINO": openvino}
    rounds = {
        name: [Measurement(ms - 1, ms, startup_ms=30, rss_growth_bytes=5 << 20) for ms in times]
        for name, times in medians.items()
    }
    return Result(model, threads=1, flops=800_000_000, peak_gflops=100, rounds=rounds)


RESULTS = [result("fast", [50, 10], [20, 21], [15, 16]), result("slow", [10], [8], [9])]


# The classifiers are commonly quoted at 4.09 and 0.30 G products. DCGAN's five layers are summed.
@pytest.mark.parametrize(
    ("name", "products"),
    [
        ("resnet50", pytest.approx(4.09e9, abs=5e6)),
        ("mobilenet_v2", pytest.approx(0.30e9, abs=5e6)),
        ("dcgan", 16 * (100 * 512 + 3 * (4 * 4 * 512 * 256) + 32 * 32 * 64 * 3)),
    ],
)
def test_direct_flops(data, name, products):
    assert direct_flops(SUITE[name].with_fixed_shape(data)) / 2 == products


def test_one_slow_model_misses_its_target_though_the_mean_holds():
    mean, weakest = targets(RESULTS)
    assert (mean.speedup, mean.holds()) == (pytest.approx((2 * 0.8) ** 0.5), True)
    assert (weakest.speedup, weakest.holds()) == (0.8, False)


def test_report_uses_each_engines_best_round():
    lines = report(RESULTS).splitlines()
    row = next(line for line in lines if "| fast " in line).replace("|", "").split()
    assert row == ["fast", "10.00", "20.00", "15.00", "2.00x", "1.50x", "8.00", "1.25"]
    assert lines[-1] == "- MISSED: weakest model, slow: 0.80x ONNX Runtime; the target is 0.85x."
