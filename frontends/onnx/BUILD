cc_library(
    name = "onnx",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["onnx.h"],
    ),
    hdrs = ["onnx.h"],
    implementation_deps = [
        "//frontends/common",
        "//schemas:onnx",
    ],
    visibility = [
        "//api:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph",
        "//graph/passes",
    ],
)
