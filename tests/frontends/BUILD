load("//tests:test.bzl", "inlay_test")

cc_library(
    name = "support",
    testonly = True,
    hdrs = [
        "damage.h",
        "evaluation.h",
        "onnx_builder.h",
    ],
    deps = [
        "//base",
        "//frontends/onnx",
        "//graph",
        "//graph/passes",
        "//ops/reference",
    ],
)

inlay_test(
    name = "native_test",
    data = [
        "version1.inlay",
        "version1.json",
    ],
    deps = [
        ":support",
        "//frontends/native",
        "//frontends/native:codec",
        "//schemas:model",
        "@deps//:json",
    ],
)

inlay_test(
    name = "onnx_files_test",
    deps = [":support"],
)

inlay_test(
    name = "onnx_operators_test",
    deps = [":support"],
)

inlay_test(
    name = "onnx_quantized_test",
    deps = [
        ":support",
        "//tests/graph:sketch",
    ],
)

inlay_test(
    name = "onnx_shapes_test",
    deps = [
        ":support",
        "//tests/graph:sketch",
    ],
)

cc_library(
    name = "tflite_builder",
    testonly = True,
    hdrs = ["tflite_builder.h"],
    data = ["//schemas:tflite.fbs"],
    deps = [
        ":support",
        "//frontends/tflite",
        "@deps//:flatbuffers",
    ],
)

inlay_test(
    name = "tflite_files_test",
    deps = [":tflite_builder"],
)

inlay_test(
    name = "tflite_operators_test",
    deps = [":tflite_builder"],
)
