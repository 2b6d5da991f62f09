package(default_visibility = [
    "//api:__pkg__",
    "//ops:__subpackages__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "view",
    srcs = ["view.cc"],
    hdrs = ["view.h"],
    deps = ["//base"],
)

cc_library(
    name = "box",
    hdrs = ["box.h"],
    deps = ["//base"],
)

cc_library(
    name = "method",
    hdrs = ["method.h"],
    deps = [
        ":box",
        ":view",
        "//graph",
    ],
)

cc_library(
    name = "fallback",
    srcs = ["fallback.cc"],
    hdrs = ["fallback.h"],
    deps = [
        ":method",
        "//ops/reference",
    ],
)
