# OpenCL itself, with no neural networks in it.
cc_library(
    name = "driver",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-ldl"],
    visibility = [
        "//api:__pkg__",
        "//ops/opencl:__pkg__",
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "@opencl//:headers",
    ],
)
