load("@opencl//:pocl.bzl", "POCL_ENV")
load("//tests:test.bzl", "inlay_test")

# These run on PoCL, which takes most of a second to compile each kernel. Outside Bazel they run on
# the machine's first device.
[
    inlay_test(
        name = name,
        size = "large",
        env = POCL_ENV,
        tags = ["no-sanitizers"],  # PoCL's LLVM is not built for them.
        deps = [
            ":checks",
            "//api:inlay",
            "//tests/api:saved_network",
        ],
    )
    for name in [
        "bands_test",
        "encoders_test",
        "fusion_test",
        "operators_test",
        "sessions_test",
    ]
]

cc_library(
    name = "checks",
    testonly = True,
    srcs = ["checks.cc"],
    hdrs = ["checks.h"],
    copts = ["-O0"],
    deps = [
        "//ops/opencl/driver",
        "//tests/support:networks",
    ],
)
