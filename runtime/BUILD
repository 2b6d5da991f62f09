package(default_visibility = [
    "//api:__pkg__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "thread_pool",
    srcs = ["thread_pool.cc"],
    hdrs = ["thread_pool.h"],
    deps = [
        "//base",
        "//ops:box",
        "@deps//:highway",
    ],
)

cc_library(
    name = "program",
    hdrs = [
        "program.h",
        "sweep.h",
    ],
    deps = [
        "//ops:method",
        "//runtime/memory:storage",
    ],
)

cc_library(
    name = "executor",
    srcs = [
        "blueprints.cc",
        "device_executor.cc",
        "executor.cc",
        "rectangles.h",
        "tensor_checks.cc",
    ],
    hdrs = [
        "blueprints.h",
        "device_executor.h",
        "executor.h",
        "progress.h",
        "tensor_checks.h",
    ],
    deps = [
        ":program",
        ":thread_pool",
        "//ops/opencl:source",
        "//ops/opencl/driver",
    ],
)

cc_library(
    name = "tuner",
    srcs = ["tuner.cc"],
    hdrs = ["tuner.h"],
    deps = [":executor"],
)
