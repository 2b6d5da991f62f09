load("//tests:test.bzl", "inlay_test")

inlay_test(
    name = "session_test",
    deps = [
        ":saved_network",
        "//api:inlay",
    ],
)

inlay_test(
    name = "reuse_test",
    deps = [
        ":saved_network",
        "//api:inlay",
    ],
)

inlay_test(
    name = "memory_test",
    # It replaces the allocator and reads the resident size, as the sanitizers do too.
    tags = ["no-sanitizers"],
    deps = [
        ":saved_network",
        "//api:inlay",
    ],
)

cc_library(
    name = "saved_network",
    testonly = True,
    hdrs = ["saved_network.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//api:inlay",
        "//frontends/native",
        "//tests/support:main",
        "//tests/support:networks",
    ],
)
