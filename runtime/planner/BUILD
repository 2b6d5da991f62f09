cc_library(
    name = "planner",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = ["planner.h"],
    ),
    hdrs = ["planner.h"],
    visibility = [
        "//api:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//graph/passes",
        "//ops:fallback",
        "//ops:footprint",
        "//ops/cpu",
        "//ops/opencl",
        "//ops/reference",
        "//runtime:program",
        "//runtime:thread_pool",
        "//runtime/memory:packing",
    ],
)
