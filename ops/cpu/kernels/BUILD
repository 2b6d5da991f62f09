# Name: (architecture, Highway target). dispatch.cc picks among them at run time.
INSTRUCTION_SETS = {
    "avx2": ("x86_64", "HWY_AVX2"),
    "avx512": ("x86_64", "HWY_AVX3"),
    "neon": ("aarch64", "HWY_NEON_WITHOUT_AES"),
    "sse2": ("x86_64", "HWY_SSE2"),
}

cc_library(
    name = "interface",
    hdrs = ["kernels.h"],
    deps = ["//ops:box"],
)

[
    cc_library(
        name = name,
        srcs = glob(
            [
                "*.cc",
                "*.h",
            ],
            exclude = [
                "dispatch.cc",
                "kernels.h",
            ],
        ),
        # The compiler's own vectoriser only pairs up scalar stores here, which then stall loads.
        copts = ["-fno-tree-vectorize"],
        local_defines = [
            "HWY_BASELINE_TARGETS=" + target,
            "HWY_COMPILE_ONLY_STATIC",
            "INLAY_INSTRUCTION_SET='\"%s\"'" % name,
        ],
        target_compatible_with = ["@platforms//cpu:" + architecture],
        deps = [
            ":interface",
            "@deps//:highway",
        ],
    )
    for name, (architecture, target) in INSTRUCTION_SETS.items()
]

cc_library(
    name = "kernels",
    srcs = ["dispatch.cc"],
    visibility = [
        "//ops/cpu:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [":interface"] + select({
        "@platforms//cpu:aarch64": [":neon"],
        "@platforms//cpu:x86_64": [
            ":avx2",
            ":avx512",
            ":sse2",
        ],
    }),
)
