"""The networks of the suite that are built here rather than read from the data folder."""

import onnx

from bench.suite.builder import RELU_GAIN, Builder, Value
from bench.suite.weights import Seeded, Trained

PICTURES = ("batch", 3, "height", "width")
IMAGENET_CLASSES = 1000


def unet() -> onnx.ModelProto:
    net = Builder(Seeded(1), "image", PICTURES)
    widths = (32, 64, 128, 256)

    def level(x: Value, name: str, width: int) -> Value:
        x = net.relu(net.conv(x, f"{name}.conv1", width, kernel=3, bias=True))
        return net.relu(net.conv(x, f"{name}.conv2", width, kernel=3, bias=True))

    x = net.input
    skips = []
    for width in widths:
        skips.append(level(x, f"encode{width}", width))
        x = net.max_pool(skips[-1], kernel=2, stride=2)
    x = level(x, "bottom", 512)
    for width in reversed(widths):
        x = net.deconv(x, f"up{width}", width, kernel=2, stride=2, bias=True, gain=1)
        x = level(net.concat(skips.pop(), x), f"decode{width}", width)
    x = net.conv(x, "head", 1, kernel=1, bias=True, gain=1)
    return net.finish(x, "mask", ("batch", 1, "height", "width"))


def dcgan() -> onnx.ModelProto:
    net = Builder(Seeded(2), "noise", ("batch", 100, 1, 1))

    # From a single pixel, each output gets one tap of the 16: hence four times the gain.
    x = net.deconv(net.input, "deconv512", 512, kernel=4, stride=1, gain=4 * RELU_GAIN)
    x = net.relu(net.batch_norm(x, "bn512"))
    for width in (256, 128, 64):
        x = net.deconv(x, f"deconv{width}", width, kernel=4, stride=2, pad=1)
        x = net.relu(net.batch_norm(x, f"bn{width}"))
    x = net.tanh(net.deconv(x, "head", 3, kernel=4, stride=2, pad=1, gain=1))
    return net.finish(x, "image", ("batch", 3, 64, 64))


def resnet50() -> onnx.ModelProto:
    net = Builder(Trained("timm/resnet50.a1_in1k"), "image", PICTURES)

    def bottleneck(x: Value, name: str, width: int, stride: int) -> Value:
        y = net.conv(x, f"{name}.conv1", width, kernel=1)
        y = net.relu(net.batch_norm(y, f"{name}.bn1"))
        y = net.conv(y, f"{name}.conv2", width, kernel=3, stride=stride)
        y = net.relu(net.batch_norm(y, f"{name}.bn2"))
        y = net.conv(y, f"{name}.conv3", 4 * width, kernel=1)
        y = net.batch_norm(y, f"{name}.bn3")
        if x.channels != y.channels:
            x = net.conv(x, f"{name}.downsample.0", y.channels, kernel=1, stride=stride)
            x = net.batch_norm(x, f"{name}.downsample.1")
        return net.relu(net.add(y, x))

    x = net.conv(net.input, "conv1", 64, kernel=7, stride=2)
    x = net.max_pool(net.relu(net.batch_norm(x, "bn1")), kernel=3, stride=2, pad=1)
    stages = [(64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2)]
    for stage, (width, blocks, stride) in enumerate(stages, start=1):
        for block in range(blocks):
            x = bottleneck(x, f"layer{stage}.{block}", width, stride if block == 0 else 1)
    x = net.dense(net.global_average(x), "fc", IMAGENET_CLASSES)
    return net.finish(x, "logits", ("batch", IMAGENET_CLASSES))


def mobilenet_v2() -> onnx.ModelProto:
    net = Builder(Seeded(3), "image", PICTURES)

    def unit(x: Value, name: str, width: int, **window: int) -> Value:
        x = net.conv(x, name, width, bias=False, **window)
        return net.relu6(net.batch_norm(x, f"{name}.bn"))

    def inverted_residual(x: Value, name: str, expansion: int, width: int, stride: int) -> Value:
        residual = stride == 1 and x.channels == width
        hidden = x.channels * expansion
        y = x if expansion == 1 else unit(x, f"{name}.expand", hidden, kernel=1)
        y = unit(y, f"{name}.depthwise", hidden, kernel=3, stride=stride, groups=hidden)
        # A quieter branch keeps a run of residual sums from growing.
        y = net.conv(y, f"{name}.project", width, kernel=1, gain=0.5 if residual else 0.9)
        y = net.batch_norm(y, f"{name}.project.bn")
        return net.add(x, y) if residual else y

    stages = [
        (1, 16, 1, 1),
        (6, 24, 2, 2),
        (6, 32, 3, 2),
        (6, 64, 4, 2),
        (6, 96, 3, 1),
        (6, 160, 3, 2),
        (6, 320, 1, 1),
    ]
    x = unit(net.input, "stem", 32, kernel=3, stride=2)
    for stage, (expansion, width, blocks, stride) in enumerate(stages, start=1):
        for block in range(blocks):
            name = f"stage{stage}.{block}"
            x = inverted_residual(x, name, expansion, width, stride if block == 0 else 1)
    x = unit(x, "head", 1280, kernel=1)
    x = net.dense(net.global_average(x), "classifier", IMAGENET_CLASSES)
    return net.finish(x, "logits", ("batch", IMAGENET_CLASSES))
