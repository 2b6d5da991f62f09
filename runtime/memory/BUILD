package(default_visibility = [
    "//api:__pkg__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "packing",
    srcs = ["packing.cc"],
    hdrs = ["packing.h"],
)

cc_library(
    name = "storage",
    srcs = [
        "block.cc",
        "weight_cache.cc",
    ],
    hdrs = [
        "block.h",
        "weight_cache.h",
    ],
    deps = ["//ops:method"],
)
