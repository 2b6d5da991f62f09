# What the importers of outside formats share.
cc_library(
    name = "common",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//frontends:__subpackages__"],
    deps = [
        "//base",
        "//graph",
    ],
)
