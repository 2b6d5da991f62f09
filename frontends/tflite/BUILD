cc_library(
    name = "tflite",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["tflite.h"],
    ),
    hdrs = ["tflite.h"],
    implementation_deps = [
        "//frontends/common",
        "//schemas:tflite",
    ],
    visibility = [
        "//api:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph",
    ],
)
