cc_library(
    name = "native",
    srcs = [
        "file.cc",
        "json.cc",
        "json_printer.cc",
        "json_printer.h",
    ],
    hdrs = ["native.h"],
    implementation_deps = [
        ":codec",
        "//schemas:model",
        "@deps//:flatbuffers",
        "@deps//:zlib",
    ],
    visibility = [
        "//api:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph",
    ],
)

# Between a Graph and its FlatBuffer, which both forms of the file share.
cc_library(
    name = "codec",
    srcs = [
        "decode.cc",
        "elements.cc",
        "elements.h",
        "encode.cc",
        "names.cc",
        "names.h",
        "operators.cc",
        "reflection.cc",
    ],
    hdrs = [
        "codec.h",
        "operators.h",
        "reflection.h",
    ],
    visibility = ["//tests/frontends:__pkg__"],
    deps = [
        "//base",
        "//graph",
        "//schemas:model",
        "@deps//:flatbuffers",
    ],
)
