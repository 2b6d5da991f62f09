cc_library(
    name = "graph",
    srcs = glob([
        "*.cc",
        "definitions/*",
    ]),
    hdrs = glob([
        "*.h",
        "operators/*.h",
    ]),
    implementation_deps = ["@deps//:highway"],
    visibility = [
        "//api:__pkg__",
        "//frontends:__subpackages__",
        "//graph:__subpackages__",
        "//ops:__subpackages__",
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = ["//base"],
)
