cc_binary(
    name = "ocr",
    srcs = [
        "ocr.cc",
        "picture.cc",
        "picture.h",
    ],
    deps = [
        "//api:inlay",
        "@deps//:png",
    ],
)
