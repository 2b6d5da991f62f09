cc_library(
    name = "reference",
    srcs = glob(["*.cc"]) + [
        "combine.h",
        "elements.h",
        "images.h",
        "kernels.h",
        "strided.h",
    ],
    hdrs = ["reference.h"],
    implementation_deps = ["@deps//:highway"],
    visibility = [
        "//api:__pkg__",
        "//ops:__subpackages__",
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph",
        "//ops:activation",
        "//ops:quantization",
        "//ops:sources",
        "//ops:view",
    ],
)
