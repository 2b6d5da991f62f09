cc_library(
    name = "planner",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = [
            "order.h",
            "planner.h",
        ],
    ),
    hdrs = [
        "order.h",
        "planner.h",
    ],
    visibility = [
        "//api:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//graph/passes",
        "//ops:fallback",
        "//ops:footprint",
        "//ops:layers",
        "//ops:sources",
        "//ops/cpu",
        "//ops/opencl",
        "//ops/reference",
        "//runtime:program",
        "//runtime:thread_pool",
        "//runtime/memory:packing",
    ],
)
