"""Seeded convolutions, deconvolutions and pools, with their attributes drawn in combination."""

import itertools
from random import Random

from tests.models.operators.case import Case, Input, Weights
from tests.models.oracles import onnx_reference, onnx_runtime

RANKS = (1, 2)
PADDINGS = ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
GROUPINGS = ("dense", "grouped", "depthwise")

# Below, at and between the widths of vectors.
CHANNELS = (1, 3, 4, 8, 13, 16, 35)


class Window:
    """A kernel that slides over `rank` axes, and an input that is large enough for it."""

    def __init__(self, random, rank, largest_dilation=3):
        def each_axis(*choices):
            return random.choices(choices, k=rank)

        self.kernel = each_axis(1, 2, 3, 3, 4, 5)
        self.strides = each_axis(1, 1, 2, 2, 3)
        self.dilations = each_axis(*range(1, random.choice([1, 1, largest_dilation]) + 1))
        self.spans = [(k - 1) * d + 1 for k, d in zip(self.kernel, self.dilations, strict=True)]
        self.sizes = [span + random.randrange(12) for span in self.spans]
        self.batch = random.choice([1, 1, 2])

    def input(self, channels):
        return Input(self.batch, channels, *self.sizes)

    def attributes(self):
        return {"kernel_shape": self.kernel, "strides": self.strides, "dilations": self.dilations}

    def leaves_gaps(self):
        return any(stride > span for stride, span in zip(self.strides, self.spans, strict=True))

    def same_pads(self, padding):
        """The pads that SAME_UPPER or SAME_LOWER stands for, by the standard's formula."""
        axes = zip(self.sizes, self.strides, self.spans, strict=True)
        totals = [max(0, span - 1 - (size - 1) % stride) for size, stride, span in axes]
        fewer, more = [total // 2 for total in totals], [(total + 1) // 2 for total in totals]
        return fewer + more if padding == "SAME_UPPER" else more + fewer


def padding_attributes(random, padding, limits):
    """`auto_pad`, or uneven pads that are each below their axis's limit."""
    if padding == "NOTSET":
        return {"pads": [random.randrange(limit) for limit in limits * 2]}
    return {"auto_pad": padding}


def draw_channels(random, grouping):
    """The number of groups, and the inputs and outputs of each."""
    if grouping == "depthwise":
        return random.choice(CHANNELS), 1, random.choice([1, 1, 2])
    groups = random.choice([2, 3]) if grouping == "grouped" else 1
    return groups, random.choice(CHANNELS), random.choice(CHANNELS)


def conv(random, rank, padding, grouping):
    window = Window(random, rank)
    groups, inputs, outputs = draw_channels(random, grouping)
    return Case(
        "Conv",
        window.input(groups * inputs),
        Weights(groups * outputs, inputs, *window.kernel),
        random.choice([Weights(groups * outputs), None]),
        # ONNX Runtime refuses SAME with dilation.
        oracle=onnx_reference if padding.startswith("SAME") else onnx_runtime,
        group=groups,
        **window.attributes(),
        **padding_attributes(random, padding, [span + 1 for span in window.spans]),
    )


def conv_transpose(random, rank, padding, grouping, sizing):
    window = Window(random, rank)
    groups, inputs, outputs = draw_channels(random, grouping)
    attributes = window.attributes() | padding_attributes(random, padding, window.spans)
    if sizing == "output_padding":
        attributes[sizing] = [random.randrange(stride) for stride in window.strides]
    elif sizing == "output_shape":
        axes = zip(window.sizes, window.strides, window.spans, strict=True)
        attributes[sizing] = [
            (size - 1) * stride + random.randrange(1, span + stride) for size, stride, span in axes
        ]
    case = Case(
        "ConvTranspose",
        window.input(groups * inputs),
        Weights(groups * inputs, outputs, *window.kernel),
        random.choice([Weights(groups * outputs), None]),
        group=groups,
        **attributes,
    )
    if padding.startswith("SAME") and sizing != "output_shape" and window.leaves_gaps():
        # The standard asks for size * stride. ONNX Runtime stops at the last tap unless told so.
        sizes = [size * stride for size, stride in zip(window.sizes, window.strides, strict=True)]
        return case.judged_as(**case.attributes, output_shape=sizes)
    return case


def pool(random, rank, padding, ceil_mode, kind):
    window = Window(random, rank, largest_dilation=2)  # Keeps pads under the kernel's size.
    op, counting = kind
    attributes = window.attributes() | counting
    case = Case(
        op,
        window.input(random.choice(CHANNELS)),
        opset=22,
        ceil_mode=ceil_mode,
        **attributes,
        **padding_attributes(random, padding, window.kernel),
    )
    if padding.startswith("SAME"):
        # With dilation or gaps, both oracles work a pool's SAME out wrongly.
        return case.judged_as(**attributes, pads=window.same_pads(padding))
    return case


def draw(make_case, repeats, *options):
    """That many cases for each combination of the options."""
    random = Random(0)
    combinations = itertools.product(*options)
    return [make_case(random, *chosen) for chosen in combinations for _ in range(repeats)]


POOLS = [("MaxPool", {}), ("AveragePool", {}), ("AveragePool", {"count_include_pad": 1})]

CASES = [
    *draw(conv, 8, RANKS, PADDINGS, GROUPINGS),
    *draw(conv_transpose, 4, RANKS, PADDINGS, GROUPINGS, (None, "output_padding", "output_shape")),
    *draw(pool, 3, RANKS, PADDINGS, (0, 1), POOLS),
]
