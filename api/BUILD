cc_library(
    name = "headers",
    hdrs = glob(["include/inlay/*.h"]),
    strip_include_prefix = "include",
    deps = ["//base:vocabulary"],
)

cc_library(
    name = "inlay",
    visibility = ["//visibility:public"],
    deps = [
        ":headers",
        "//base",
    ],
)
