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

cc_library(
    name = "box",
    hdrs = [
        "box.h",
        "lattice.h",
    ],
    deps = ["//base"],
)

# A fused multiply-add would make tables differ between processors.
STEP_BY_STEP = ["-ffp-contract=off"]

cc_library(
    name = "activation",
    srcs = ["activation.cc"],
    hdrs = ["activation.h"],
    copts = STEP_BY_STEP,
    deps = ["//graph"],
)

cc_library(
    name = "quantization",
    srcs = ["quantization.cc"],
    hdrs = ["quantization.h"],
    copts = STEP_BY_STEP,
    deps = [
        ":activation",
        "//graph",
    ],
)

cc_library(
    name = "sources",
    srcs = [
        "shuffle.cc",
        "sources.cc",
    ],
    hdrs = [
        "shuffle.h",
        "sources.h",
    ],
    deps = ["//graph"],
)

cc_library(
    name = "footprint",
    srcs = ["footprint.cc"],
    hdrs = ["footprint.h"],
    deps = [
        ":box",
        ":sources",
    ],
)

cc_library(
    name = "method",
    hdrs = ["method.h"],
    deps = [
        ":box",
        ":view",
        "//graph",
    ],
)

cc_library(
    name = "fallback",
    srcs = ["fallback.cc"],
    hdrs = ["fallback.h"],
    deps = [
        ":method",
        "//ops/reference",
    ],
)

cc_library(
    name = "stage",
    hdrs = ["stage.h"],
    deps = ["//base"],
)

# What the tuned back ends share.
cc_library(
    name = "layers",
    srcs = [
        "elements.cc",
        "filter.cc",
        "phases.cc",
        "rules.cc",
        "stages.cc",
    ],
    hdrs = [
        "elements.h",
        "filter.h",
        "phases.h",
        "rules.h",
        "stages.h",
    ],
    deps = [
        ":method",
        ":quantization",
        ":stage",
        "@deps//:highway",
    ],
)
