import pytest


@pytest.fixture
def run_contents(run, tmp_path):
    """`inlay run`, on the contents of a .tflite file."""

    def run_contents(model, inputs, *options, output_count=1):
        file = tmp_path / "model.tflite"
        file.write_bytes(model)
        return run(file, inputs, *options, output_count=output_count)

    return run_contents
