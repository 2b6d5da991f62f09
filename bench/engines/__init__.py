"""The engines that are compared. A new peer is a module with a `Session`, and an entry here."""

from bench.engines.engine import Engine
from bench.engines.inlay import Inlay
from bench.engines.peer import Peer

INLAY = Inlay()
ONNX_RUNTIME = Peer("ONNX Runtime", "bench.engines.onnx_runtime")
OPEN_VINO = Peer("OpenVINO", "bench.engines.open_vino")
LITE_RT = Peer("LiteRT", "bench.engines.lite_rt")
NCNN = Peer("ncnn", "bench.engines.ncnn")
MNN = Peer("MNN", "bench.engines.mnn")
PEERS = [ONNX_RUNTIME, OPEN_VINO, LITE_RT, NCNN, MNN]
ENGINES: list[Engine] = [INLAY, *PEERS]

# It is not timed. It says what an int8 model's output should be.
QDQ_IN_F32 = Peer("the QDQ graph in f32", "bench.engines.onnx_runtime", "LiteralSession")
