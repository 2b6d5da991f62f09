# What the command line and the viewer share.

package(default_visibility = ["//tools:__subpackages__"])

cc_library(
    name = "json",
    srcs = ["json.cc"],
    hdrs = ["json.h"],
    copts = ["-O0"],  # The JSON library takes far longer to optimise than it ever runs.
    deps = [
        "//api:inlay",
        "@deps//:json",
    ],
)

cc_library(
    name = "text",
    srcs = ["text.cc"],
    hdrs = ["text.h"],
    implementation_deps = ["@deps//:fmt"],
    deps = ["//api:inlay"],
)
