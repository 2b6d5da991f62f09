"""LiteRT as an oracle."""

from ai_edge_litert.interpreter import Interpreter, OpResolverType

# LiteRT's kernel sets disagree with each other in int8. The reference one defines Inlay's bytes.
REFERENCE = OpResolverType.BUILTIN_REF
XNNPACK = OpResolverType.BUILTIN  # Only this one has Convolution2DTransposeBias.


def litert(model, inputs, kernels=REFERENCE):
    """From the contents of a file and a list of arrays, to a list of arrays."""
    interpreter = Interpreter(model_content=model, experimental_op_resolver_type=kernels)
    indices = [details["index"] for details in interpreter.get_input_details()]
    for index, x in zip(indices, inputs, strict=True):
        interpreter.resize_tensor_input(index, x.shape, strict=True)
    interpreter.allocate_tensors()
    for index, x in zip(indices, inputs, strict=True):
        interpreter.set_tensor(index, x)
    interpreter.invoke()
    return [interpreter.get_tensor(output["index"]) for output in interpreter.get_output_details()]
