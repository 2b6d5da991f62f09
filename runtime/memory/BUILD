package(default_visibility = [
    "//api:__pkg__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "packing",
    srcs = [
        "exact_search.cc",
        "exact_search.h",
        "first_fit.cc",
        "first_fit.h",
        "lifetime.cc",
        "packing.cc",
    ],
    hdrs = [
        "lifetime.h",
        "packing.h",
    ],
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

cc_library(
    name = "shared_arena",
    srcs = ["shared_arena.cc"],
    hdrs = ["shared_arena.h"],
    visibility = ["//api:__pkg__"],
    deps = [":storage"],
)
