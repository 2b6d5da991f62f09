load("@opencl//:pocl.bzl", "POCL_ENV")
load("//tests:test.bzl", "inlay_test")

inlay_test(
    name = "operators_test",
    data = ["//:docs/operators.md"],
    env = POCL_ENV,
    tags = ["no-sanitizers"],  # PoCL's LLVM is not built for them.
    deps = [
        "//frontends/onnx",
        "//runtime/planner",
    ],
)
