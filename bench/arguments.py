"""The options that the benchmark and the sweep share."""

import argparse
from collections.abc import Collection
from pathlib import Path


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def data_folder(text: str) -> Path:
    if not all(Path(text, part).is_dir() for part in ("models", "photos")):
        raise argparse.ArgumentTypeError(f"{text} must hold models/ and photos/")
    return Path(text)


def parser_for(command: str, description: str, models: Collection[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"./dev {command}", description=description)
    parser.add_argument("data", type=data_folder, help="the folder that holds models/ and photos/")
    parser.add_argument("--models", nargs="+", choices=models, default=models, help="default: all")
    parser.add_argument("--threads", nargs="+", type=positive, default=[1, 2], help="default: 1 2")
    parser.add_argument("--rounds", type=positive, default=3, help="default: 3")
    return parser
