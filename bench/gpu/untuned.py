"""Networks that took no part in choosing Inlay's kernels, tile sizes or estimates."""

import io
from typing import Any

import torch
import torchvision
from torch import nn

NAMES = ["efficientnet_b0", "googlenet", "regnet_y_800mf", "squeezenet1_1", "vgg16"]
SHAPE = (1, 3, 224, 224)

# A random network that is centred at every layer magnifies rounding, as a trained one does not.
# With this bias, most activations stay on one side of their ReLU.
NORM_BIAS = 1.0


def module(name: str) -> Any:
    """torchvision's architecture with seeded weights, whose activations stay near 1."""
    torch.manual_seed(0)
    options = {"aux_logits": False, "init_weights": False} if name == "googlenet" else {}
    network = torchvision.models.get_model(name, **options).requires_grad_(False).eval()
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            nn.init.constant_(layer.bias, NORM_BIAS)
            layer.momentum = 1.0
            layer.train()
    network(torch.randn(4, *SHAPE[1:]))
    return network.eval()


def exported(network: Any) -> bytes:
    file = io.BytesIO()
    torch.onnx.export(network, (torch.zeros(SHAPE),), file, opset_version=17, dynamo=False)
    return file.getvalue()
