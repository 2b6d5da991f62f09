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
    srcs = ["networks.cc"],
    hdrs = ["networks.h"],
    deps = [
        "//ops/cpu",
        "//runtime:executor",
        "//runtime/planner",
        "@deps//:doctest",
    ],
)
