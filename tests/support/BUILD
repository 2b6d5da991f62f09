package(
    default_testonly = True,
    default_visibility = ["//tests:__subpackages__"],
)

cc_library(
    name = "main",
    srcs = ["main.cc"],
    hdrs = [
        "errors.h",
        "files.h",
    ],
    copts = ["-O0"],
    deps = [
        "//base",
        "@deps//:doctest",
    ],
)

cc_library(
    name = "networks",
    srcs = [
        "networks.cc",
        "random_graph.cc",
        "random_layers.cc",
        "random_picture_graph.cc",
    ],
    hdrs = [
        "networks.h",
        "random_graph.h",
        "random_layers.h",
        "random_picture_graph.h",
    ],
    deps = [
        "//ops/cpu",
        "//ops/reference",
        "//runtime:executor",
        "//runtime/planner",
        "@deps//:doctest",
    ],
)
