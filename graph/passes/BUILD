cc_library(
    name = "passes",
    srcs = glob(["*.cc"]) + [
        "fold_constants.h",
        "integer_layers.h",
        "patterns.h",
        "rewriter.h",
    ],
    hdrs = [
        "passes.h",
        "quantized_forms.h",
    ],
    visibility = [
        "//api:__pkg__",
        "//frontends:__subpackages__",
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph",
    ],
)
