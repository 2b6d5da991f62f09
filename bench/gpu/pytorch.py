"""PyTorch with cuDNN, in f16 and channels last: eager, as a CUDA graph, and compiled too."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
from torch._inductor import config as inductor

from bench.gpu.timing import COMPILED, CUDA_GRAPH, EAGER, TIMED_RUNS, WARMUP_RUNS, Timing
from bench.tensors import Tensor


def versions() -> str:
    return f"PyTorch {torch.__version__}, cuDNN {torch.backends.cudnn.version()}"


def measure(module: Any, x: Tensor) -> dict[str, Timing]:
    torch.backends.cudnn.benchmark = True
    inductor.compile_threads = 1  # Or its workers would be starting up during the timing.
    torch.compiler.reset()
    module = module.to("cuda", torch.half, memory_format=torch.channels_last)
    host = torch.from_numpy(x)
    resident = host.to("cuda", torch.half, memory_format=torch.channels_last)
    with torch.no_grad():
        compiled = torch.compile(module)
        forms = {
            EAGER: lambda: module(resident),
            CUDA_GRAPH: _captured(lambda: module(resident)),
            COMPILED: _captured(lambda: compiled(resident)),
        }
        return {name: _time(infer, host, resident) for name, infer in forms.items()}


def _captured(infer: Callable[[], Any]) -> Callable[[], Any]:
    # Kernels are compiled and chosen in the first calls, which a capture does not allow.
    stream = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            infer()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        output = infer()

    def replay() -> Any:
        graph.replay()
        return output

    return replay


def _time(infer: Callable[[], Any], host: Any, resident: Any) -> Timing:
    result = torch.empty(infer().shape)
    pinned_input, pinned_output = host.pin_memory(), result.pin_memory()

    def stay() -> None:
        infer()
        torch.cuda.synchronize()

    def transfer() -> None:
        resident.copy_(pinned_input.copy_(host).to("cuda", non_blocking=True))
        output = infer().to(torch.float, memory_format=torch.contiguous_format)
        pinned_output.copy_(output, non_blocking=True)
        torch.cuda.synchronize()
        result.copy_(pinned_output)

    return Timing(_median_ms(stay), _median_ms(transfer), [result.numpy()])


def _median_ms(work: Callable[[], None]) -> float:
    times = []
    for _ in range(WARMUP_RUNS + TIMED_RUNS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[WARMUP_RUNS:])
