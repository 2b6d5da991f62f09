cc_library(
    name = "files",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    implementation_deps = [
        "@deps//:jpeg",
        "@deps//:png",
        "@deps//:zlib",
    ],
    visibility = [
        "//tests/cli:__pkg__",
        "//tools/cli:__pkg__",
    ],
    deps = [
        "//api:inlay",
        "@deps//:fmt",
    ],
)
