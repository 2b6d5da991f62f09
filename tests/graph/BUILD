load("//tests:test.bzl", "inlay_test")

cc_library(
    name = "sketch",
    testonly = True,
    srcs = ["sketch.cc"],
    hdrs = ["sketch.h"],
    copts = ["-O0"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//graph",
        "//ops/reference",
        "@deps//:doctest",
    ],
)

[
    inlay_test(
        name = name,
        deps = [":sketch"],
    )
    for name in [
        "encoding_test",
        "graph_test",
    ]
]
