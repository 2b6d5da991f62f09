cc_library(
    name = "headers",
    hdrs = glob(["include/inlay/**/*.h"]),
    strip_include_prefix = "include",
    visibility = ["//api:__pkg__"],
    deps = ["//base:vocabulary"],
)

cc_library(
    name = "dsl",
    srcs = glob([
        "*.cc",
        "layers/*.cc",
        "weights/*.cc",
    ]),
    hdrs = glob([
        "*.h",
        "weights/*.h",
    ]),
    implementation_deps = [
        "//frontends/npy",
        "@deps//:json",
    ],
    visibility = ["//api:__pkg__"],
    deps = [
        ":headers",
        "//base",
        "//graph",
        "//graph/passes",
    ],
)
