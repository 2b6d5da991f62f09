cc_library(
    name = "npy",
    srcs = [
        "npy_file.cc",
        "zip.cc",
        "zip.h",
    ],
    hdrs = ["include/inlay/npy_file.h"],
    implementation_deps = [
        "//base",
        "@deps//:zlib",
    ],
    strip_include_prefix = "include",
    visibility = [
        "//api:__pkg__",
        "//frontends/dsl:__pkg__",
    ],
    deps = ["//base:vocabulary"],
)
