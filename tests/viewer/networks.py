"""Small models in Inlay's JSON form, for the program to plan."""

import random

CHANNELS = 4
HOSTILE = "</script><img src=x>"


def node(op_type, name, *inputs, **op):
    return {"op_type": op_type, "op": op, "inputs": inputs, "outputs": [name]}


def conv(name, source, weights="weights"):
    return node("conv", name, source, weights, padding="same_upper")


def model(nodes, size=32):
    """Its input is `image`, and its output is the last node's."""
    shape = [{"size": n} for n in (1, CHANNELS, size, size)]
    taps = [0.1] * (CHANNELS * CHANNELS * 9)
    graph = {
        "inputs": [{"name": "image", "dtype": "f32", "shape": shape}],
        "outputs": [{"name": "result", "value": nodes[-1]["outputs"][0]}],
        "nodes": nodes,
        "constants": [
            {"name": "weights", "dtype": "f32", "shape": [CHANNELS, CHANNELS, 3, 3], "floats": taps}
        ],
    }
    return {"version": 1, "graph": graph}


def chain(*names):
    """A convolution for each name. Every other result can take the same bytes."""
    return model(
        [conv(name, source) for name, source in zip(names, ("image", *names), strict=False)]
    )


def half_on_device():
    """OpenCL leaves a layer to the CPU if its weights are computed, so this has two arenas."""
    return model(
        [
            conv("early", "image"),
            conv("late", "early"),
            conv("on_host", "late", weights="early"),
        ],
        size=8,
    )


def tangle(steps):
    """Convolutions, each added to a result from some way back, so that many buffers stay alive."""
    choose = random.Random(0).choice
    nodes, results = [], ["image"]
    for i in range(steps):
        nodes.append(conv(f"block{i}/conv", results[-1]))
        earlier = choose(results[-40:])
        nodes.append(node("binary", f"block{i}/sum", f"block{i}/conv", earlier, kind="add"))
        results.append(f"block{i}/sum")
    return model(nodes, size=8)
