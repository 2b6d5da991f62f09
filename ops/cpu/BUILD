cc_library(
    name = "cpu",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["backend.h"],
    ),
    hdrs = ["backend.h"],
    visibility = [
        "//api:__pkg__",
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//ops:fallback",
        "//ops:layers",
        "//ops:method",
        "//ops:sources",
        "//ops/cpu/kernels",
    ],
)
