"""Models that the Hugging Face hub has as ONNX files, and their inputs."""

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnx.utils import Extractor

from bench.paths import CACHE
from bench.tensors import Tensor

PIPER_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
PIPER_CHANNELS = 192

# In BERT's vocabulary.
PADDING_TOKEN, FIRST_TOKEN, LAST_TOKEN = 0, 101, 102
WORD_TOKENS = (2_000, 30_000)


def minilm_file() -> str:
    return _download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")


def minilm() -> onnx.ModelProto:
    return onnx.load(minilm_file())


def tokens(batch: int = 1, length: int = 128) -> list[NDArray[np.int64]]:
    """The ids, attention mask and segments of seeded sentences, each with more padding."""
    ids = np.random.default_rng(0).integers(*WORD_TOKENS, (batch, length))
    for padding, sentence in enumerate(ids, start=1):
        sentence[0], sentence[-padding - 1] = FIRST_TOKEN, LAST_TOKEN
        sentence[-padding:] = PADDING_TOKEN
    return [ids, (ids != PADDING_TOKEN).astype(np.int64), np.zeros_like(ids)]


def piper_decoder() -> onnx.ModelProto:
    """From latent frames to a waveform. The rest of a voice draws random durations."""
    voice = onnx.load(_download("rhasspy/piper-voices", PIPER_VOICE))
    nodes = [node for node in voice.graph.node if node.name.startswith("/dec/")]
    ends = {nodes[0].input[0]: (1, PIPER_CHANNELS, "frames"), nodes[-1].output[0]: (1, 1, "time")}
    for name, shape in ends.items():
        value = onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
        voice.graph.value_info.append(value)
    first, last = ends
    return Extractor(voice).extract_model([first], [last])


def latents(frames: int = 100) -> list[Tensor]:
    """A frame becomes 256 samples at 22,050 Hz."""
    return [np.random.default_rng(0).standard_normal((1, PIPER_CHANNELS, frames), np.float32)]


def _download(repository: str, file: str) -> str:
    return hf_hub_download(repository, file, cache_dir=CACHE / "hub")
