load("//tests:test.bzl", "inlay_test")

cc_library(
    name = "checks",
    testonly = True,
    hdrs = ["checks.h"],
    deps = ["//tests/support:networks"],
)

inlay_test(
    name = "convolution_test",
    size = "medium",
    deps = ["//tests/support:networks"],
)

inlay_test(
    name = "layers_test",
    size = "medium",
    deps = [":checks"],
)

inlay_test(
    name = "encoders_test",
    size = "medium",
    deps = [":checks"],
)

inlay_test(
    name = "known_cases_test",
    deps = ["//tests/support:networks"],
)

inlay_test(
    name = "winograd_test",
    size = "medium",
    deps = [
        "//ops/cpu/kernels",
        "//tests/support:networks",
    ],
)
