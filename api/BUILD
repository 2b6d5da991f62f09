cc_library(
    name = "headers",
    hdrs = glob(["include/inlay/*.h"]),
    strip_include_prefix = "include",
    deps = [
        "//base:vocabulary",
        "//frontends/dsl:headers",
        "//frontends/npy",
    ],
)

cc_library(
    name = "inlay",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    implementation_deps = [
        "//base",
        "//frontends/dsl",
        "//frontends/native",
        "//frontends/onnx",
        "//frontends/tflite",
        "//graph/passes",
        "//ops/cpu",
        "//ops/opencl/driver",
        "//ops/reference",
        "//runtime:executor",
        "//runtime:tuner",
        "//runtime/memory:packing",
        "//runtime/memory:shared_arena",
        "//runtime/planner",
    ],
    visibility = ["//visibility:public"],
    deps = [":headers"],
)
