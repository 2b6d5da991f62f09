load("//tests:test.bzl", "inlay_test")

cc_library(
    name = "running",
    testonly = True,
    hdrs = ["running.h"],
    deps = ["//api:inlay"],
)

inlay_test(
    name = "net_test",
    deps = [":running"],
)

inlay_test(
    name = "layers_test",
    deps = [
        ":running",
        "//frontends/native",
    ],
)

inlay_test(
    name = "weights_test",
    deps = [":running"],
)
