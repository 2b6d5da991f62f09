cc_library(
    name = "npy",
    srcs = ["npy_file.cc"],
    hdrs = ["include/inlay/npy_file.h"],
    implementation_deps = ["//base"],
    strip_include_prefix = "include",
    visibility = [
        "//api:__pkg__",
        "//frontends/dsl:__pkg__",
    ],
    deps = ["//base:vocabulary"],
)
