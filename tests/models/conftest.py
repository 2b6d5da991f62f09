"""Checks of the built program against outside results. `./dev check DATA` runs them."""

from pathlib import Path

import numpy as np
import pytest

from bench.engines import inlay


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="the folder that holds models/ and photos/")


@pytest.fixture(scope="session")
def data(request):
    folder = request.config.getoption("data")
    if folder is None:
        pytest.fail("pass --data=FOLDER, as ./dev check does")
    return folder


@pytest.fixture
def run(tmp_path):
    """`inlay run`, from a list of arrays to a list of arrays."""

    def run(model, inputs, *options, output_count=1):
        input_files = [tmp_path / f"input{i}.npy" for i in range(len(inputs))]
        output_files = [tmp_path / f"output{i}.npy" for i in range(output_count)]
        for file, array in zip(input_files, inputs, strict=True):
            np.save(file, array)
        reads = (f"--input={file}" for file in input_files)
        writes = (f"--output={file}" for file in output_files)
        inlay.call("run", model, *reads, *writes, *options)
        outputs = [np.load(file) for file in output_files]
        for file in input_files + output_files:
            file.unlink()
        return outputs

    return run
