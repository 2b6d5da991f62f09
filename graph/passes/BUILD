cc_library(
    name = "passes",
    srcs = glob(["*.cc"]) + [
        "fold_constants.h",
        "rewriter.h",
    ],
    hdrs = ["passes.h"],
    visibility = [
        "//api:__pkg__",
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph",
    ],
)
