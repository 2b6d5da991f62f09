_ALL = glob(
    ["*.cc"],
    exclude = ["dispatch.cc"],
)

# A set that only adds a dot product for bytes borrows every other kernel from the set below it.
_DOT_PRODUCT = [
    "gemm.cc",
    "spilled.cc",
]

# Name: (architecture, Highway target, sources, compiler options). dispatch.cc picks at run time.
INSTRUCTION_SETS = {
    "avx2": ("x86_64", "HWY_AVX2", _ALL, []),
    "avx512": ("x86_64", "HWY_AVX3", _ALL, []),
    "avx512_vnni": ("x86_64", "HWY_AVX3_DL", _DOT_PRODUCT, []),
    "neon": ("aarch64", "HWY_NEON_WITHOUT_AES", _ALL, []),
    # Highway's own target with sdot also needs bf16, which Cortex-A76 and Neoverse-N1 lack.
    # HWY_NEON is compiled with AES, and so must be the templates that its vectors are inlined into.
    "neon_dot": (
        "aarch64",
        "HWY_NEON",
        _DOT_PRODUCT,
        ["-march=armv8.2-a+dotprod+crypto"],
    ),
    "sse2": ("x86_64", "HWY_SSE2", _ALL, []),
}

cc_library(
    name = "interface",
    hdrs = [
        "kernels.h",
        "toom_cook.h",
        "winograd.h",
    ],
    deps = [
        "//ops:box",
        "//ops:stage",
    ],
)

[
    cc_library(
        name = name,
        srcs = sources + [
            "formats.h",
            "functions.h",
            "simd.h",
            "tile.h",
        ],
        copts = options + [
            "-ffp-contract=off",  # Quantised results depend on each rounding.
            "-fno-tree-vectorize",  # It only pairs up scalar stores here, which then stall loads.
        ],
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
    for name, (architecture, target, sources, options) in INSTRUCTION_SETS.items()
]

cc_library(
    name = "kernels",
    srcs = ["dispatch.cc"],
    visibility = [
        "//ops/cpu:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [":interface"] + select({
        "@platforms//cpu:aarch64": [
            ":neon",
            ":neon_dot",
        ],
        "@platforms//cpu:x86_64": [
            ":avx2",
            ":avx512",
            ":avx512_vnni",
            ":sse2",
        ],
    }),
)
