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
    # Vectorises the loops that fill tables of pointers.
    copts = ["-fvect-cost-model=dynamic"],
    visibility = [
        "//api:__pkg__",
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//ops:fallback",
        "//ops:method",
        "//ops/cpu/kernels",
    ],
)
