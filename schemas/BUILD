package(default_visibility = [
    "//frontends:__subpackages__",
    "//tests/frontends:__pkg__",
])

# Accessors and builders, and the schema itself as data, for reflection and the JSON parser.
genrule(
    name = "generate_model",
    srcs = ["model.fbs"],
    outs = [
        "model_bfbs_generated.h",
        "model_generated.h",
    ],
    cmd = "$(location @deps//:bin/flatc) --cpp --scoped-enums --bfbs-gen-embed -o $(RULEDIR) $<",
    tools = ["@deps//:bin/flatc"],
)

cc_library(
    name = "model",
    hdrs = [":generate_model"],
    deps = ["@deps//:flatbuffers"],
)

genrule(
    name = "generate_onnx",
    srcs = ["onnx.proto"],
    outs = [
        "onnx.upb.h",
        "onnx.upb_minitable.c",
        "onnx.upb_minitable.h",
    ],
    cmd = """$(location @deps//:bin/protoc) $< \
        --plugin=$(location @deps//:bin/protoc-gen-upb) --upb_out=$(GENDIR) \
        --plugin=$(location @deps//:bin/protoc-gen-upb_minitable) --upb_minitable_out=$(GENDIR)""",
    tools = [
        "@deps//:bin/protoc",
        "@deps//:bin/protoc-gen-upb",
        "@deps//:bin/protoc-gen-upb_minitable",
    ],
)

cc_library(
    name = "onnx",
    srcs = ["onnx.upb_minitable.c"],
    hdrs = [
        "onnx.upb.h",
        "onnx.upb_minitable.h",
    ],
    deps = ["@deps//:upb"],
)

# With type tables, from which the importer learns how many options it knows.
genrule(
    name = "generate_tflite",
    srcs = ["tflite.fbs"],
    outs = ["tflite_generated.h"],
    cmd = "$(location @deps//:bin/flatc) --cpp --scoped-enums --reflect-types -o $(RULEDIR) $<",
    tools = ["@deps//:bin/flatc"],
)

cc_library(
    name = "tflite",
    hdrs = [":generate_tflite"],
    deps = ["@deps//:flatbuffers"],
)

exports_files(
    ["tflite.fbs"],
    visibility = ["//tests/frontends:__pkg__"],
)
