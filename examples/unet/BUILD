cc_binary(
    name = "unet",
    srcs = ["unet.cc"],
    deps = ["//api:inlay"],
)
