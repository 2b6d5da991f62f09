"""Published models with attention do their jobs. `./dev sweep` checks many more."""

import subprocess

import onnx
import pytest

from bench.paths import ROOT
from bench.suite import SUITE
from bench.suite.inputs import SENTENCES, render_page
from bench.sweep import published
from bench.tensors import TOLERANCE, relative_error
from tests.models.oracles import onnx_runtime


def test_ocr_example_reads_a_page(data, tmp_path):
    detector, recogniser = (SUITE[name].file(data) for name in ("ocr_detector", "ocr_recogniser"))
    characters, page = tmp_path / "characters.txt", tmp_path / "page.png"
    metadata = {entry.key: entry.value for entry in onnx.load(recogniser).metadata_props}
    characters.write_text(metadata["character"], encoding="utf-8")
    render_page(650, 470).picture.save(page)

    command = [ROOT / "bazel-bin/examples/ocr/ocr", detector, recogniser, characters, page]
    assert subprocess.check_output(command, text=True).splitlines() == list(SENTENCES)


@pytest.mark.parametrize(("batch", "length"), [(1, 128), (3, 19)])
def test_minilm_agrees_with_onnx_runtime(batch, length, run):
    file, tokens = published.minilm_file(), published.tokens(batch, length)
    (expected,) = onnx_runtime(onnx.load(file), tokens)
    (embeddings,) = run(file, tokens)
    assert relative_error(embeddings, expected) < TOLERANCE
