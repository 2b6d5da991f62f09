cc_binary(
    name = "resnet18",
    srcs = ["resnet18.cc"],
    deps = ["//api:inlay"],
)
