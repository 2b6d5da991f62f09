"""The engines that are compared. A new peer is a module with a `Session`, and an entry here."""

from bench.engines.engine import Engine
from bench.engines.inlay import Inlay
from bench.engines.peer import Peer

INLAY = Inlay()
ONNX_RUNTIME = Peer("ONNX Runtime", "bench.engines.onnx_runtime")
PEERS = [ONNX_RUNTIME, Peer("OpenVINO", "bench.engines.open_vino")]
ENGINES: list[Engine] = [INLAY, *PEERS]
