package(default_visibility = [
    "//api:__pkg__",
    "//ops:__subpackages__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "view",
    srcs = ["view.cc"],
    hdrs = ["view.h"],
    deps = ["//base"],
)
