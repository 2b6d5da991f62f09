# The public headers that every layer speaks in.
cc_library(
    name = "vocabulary",
    hdrs = glob(["include/inlay/*.h"]),
    strip_include_prefix = "include",
    visibility = [
        "//api:__pkg__",
        "//frontends:__subpackages__",
    ],
)

cc_library(
    name = "base",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    implementation_deps = ["@deps//:spdlog"],
    visibility = [
        "//api:__pkg__",
        "//frontends:__subpackages__",
        "//graph:__subpackages__",
        "//ops:__subpackages__",
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":vocabulary",
        "@deps//:fmt",
    ],
)
