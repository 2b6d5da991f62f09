load("//tests:test.bzl", "inlay_test")

cc_library(
    name = "fixtures",
    testonly = True,
    hdrs = ["fixtures.h"],
    data = glob(
        ["fixtures/*"],
        exclude = ["fixtures/generate.py"],
    ),
    deps = ["//tools/cli/files"],
)

inlay_test(
    name = "buffer_table_test",
    deps = ["//tools/cli/files"],
)

inlay_test(
    name = "files_test",
    deps = [":fixtures"],
)

inlay_test(
    name = "text_test",
    deps = [
        "//tools/cli:arguments",
        "//tools/cli:reports",
        "//tools/cli:terminal",
    ],
)

inlay_test(
    name = "program_test",
    data = [
        "//examples/upscaler:sample.png",
        "//examples/upscaler:upscaler.onnx",
        "//tools/cli:inlay",
    ],
    deps = [
        ":fixtures",
        "@deps//:json",
    ],
)
