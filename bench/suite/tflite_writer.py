"""Writes a .tflite file an operator at a time, with LiteRT's own schema."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import ArrayLike, DTypeLike

FORMAT_VERSION = 3
LARGEST_NARROW_CODE = 127  # Larger codes do not fit the field that older readers look at.


class Quantization(NamedTuple):
    scale: ArrayLike
    zero_point: ArrayLike
    axis: int = 0


def options(name: str, **fields: Any) -> Any:
    """An operator's options table, as in `options("Softmax", beta=1)`."""
    return getattr(schema, f"{name}OptionsT")(**fields)


def serialize(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


class Writer:
    """Tensors are known by their indices."""

    def __init__(self) -> None:
        self.graph = schema.SubGraphT(tensors=[], operators=[])
        self.model = schema.ModelT(
            FORMAT_VERSION, operatorCodes=[], subgraphs=[self.graph], buffers=[schema.BufferT()]
        )

    def tensor(
        self, shape: Sequence[int], dtype: DTypeLike, quantization: Quantization | None = None
    ) -> int:
        index = len(self.graph.tensors)
        element_type = getattr(schema.TensorType, np.dtype(dtype).name.upper())
        tensor = schema.TensorT(list(shape), element_type, name=f"tensor{index}")
        if quantization:
            scales = np.ravel(quantization.scale).astype(np.float32)
            tensor.quantization = schema.QuantizationParametersT(
                scale=scales,
                zeroPoint=np.broadcast_to(quantization.zero_point, scales.shape).astype(np.int64),
                quantizedDimension=quantization.axis,
            )
        self.graph.tensors.append(tensor)
        return index

    def constant(self, values: ArrayLike, quantization: Quantization | None = None) -> int:
        array = np.asarray(values)
        index = self.tensor(array.shape, array.dtype, quantization)
        self.graph.tensors[index].buffer = len(self.model.buffers)
        self.model.buffers.append(schema.BufferT(np.frombuffer(array.tobytes(), np.uint8)))
        return index

    def integers(self, values: ArrayLike) -> int:
        return self.constant(np.asarray(values, np.int32))

    def builtin(
        self, name: str, inputs: Sequence[int], outputs: Sequence[int], table: Any = None
    ) -> None:
        code = getattr(schema.BuiltinOperator, name)
        narrow_code = min(code, LARGEST_NARROW_CODE)
        operator = self._operator(
            schema.OperatorCodeT(narrow_code, builtinCode=code), inputs, outputs
        )
        if table:
            table_name = type(table).__name__.removesuffix("T")
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, table_name)
            operator.builtinOptions = table

    def custom(
        self, name: str, version: int, inputs: Sequence[int], outputs: Sequence[int], data: bytes
    ) -> None:
        code = schema.OperatorCodeT(schema.BuiltinOperator.CUSTOM, name, version)
        self._operator(code, inputs, outputs).customOptions = np.frombuffer(data, np.uint8)

    def finish(self, inputs: Sequence[int], outputs: Sequence[int]) -> bytes:
        self.graph.inputs, self.graph.outputs = list(inputs), list(outputs)
        return serialize(self.model)

    def _operator(self, code: Any, inputs: Sequence[int], outputs: Sequence[int]) -> Any:
        operator = schema.OperatorT(len(self.model.operatorCodes), list(inputs), list(outputs))
        self.model.operatorCodes.append(code)
        self.graph.operators.append(operator)
        return operator
