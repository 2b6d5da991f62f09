"""Exports PyTorch models to ONNX. It runs in .env/export, the one environment that has PyTorch.

Standard input holds a JSON list of the keyword arguments of `export`.
"""

import json
import sys
from pathlib import Path

import numpy as np
import timm
import torch
import torchvision
import transformers
from torch import nn

NOISE = 0.05  # The deviation of a parameter that training would have moved off its constant start.
LEAST_GAIN = 0.2  # Of a layer scale or a last batch norm, which start at or near zero.


class OneOutput(nn.Module):
    """Sets the outputs that matter side by side, so that one comparison covers them all."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        result = self.model(image)
        if isinstance(result, torch.Tensor):
            return result
        outputs = [result[key] for key in ("out", "logits", "pred_boxes") if key in result]
        return outputs[0] if len(outputs) == 1 else torch.cat(outputs, -1)


def as_if_trained(model: nn.Module, photos: torch.Tensor) -> nn.Module:
    """Makes every layer of a fresh model count, and its batch norms fit these photos."""
    for name, parameter in model.named_parameters():
        if parameter.min() == parameter.max():
            if not name.endswith(("bias", "beta")):
                parameter.clamp_(min=LEAST_GAIN)
            parameter += NOISE * torch.randn_like(parameter)
    model.eval()
    for module in model.modules():
        if isinstance(module, nn.modules.batchnorm._BatchNorm):
            module.momentum = 1
            module.train()
    model(photos)
    return model


def load(library: str, name: str, photos: torch.Tensor, hub_cache: str) -> nn.Module:
    match library:
        case "timm":
            return as_if_trained(timm.create_model(name), photos)
        case "torchvision":
            untrained = {"weights_backbone": None} if "aspp" in name else {}
            return as_if_trained(torchvision.models.get_model(name, **untrained), photos)
        case _:
            config = transformers.AutoConfig.from_pretrained(name, cache_dir=hub_cache)
            architecture = getattr(transformers, config.architectures[0])
            return architecture.from_pretrained(name, cache_dir=hub_cache)


@torch.no_grad()
def export(
    library: str, name: str, opset: int | None, photos: str, hub_cache: str, to: str
) -> None:
    """With an opset, by the TorchScript exporter. Without, by the newer one and its defaults."""
    print(f"Exporting {name}", file=sys.stderr)
    torch.manual_seed(0)
    batch = torch.from_numpy(np.load(photos))
    model = OneOutput(load(library, name, batch, hub_cache)).eval()
    partial = Path(to).with_suffix(".partial")  # Its side file keeps this name.
    torch.onnx.export(
        model, (batch[:1],), partial, opset_version=opset, dynamo=opset is None, verbose=False
    )
    partial.replace(to)


if __name__ == "__main__":
    for request in json.load(sys.stdin):
        export(**request)
