# An entry of a C++ table for each file: its name, and its text.
genrule(
    name = "embedded_kernels",
    srcs = glob(["kernels/*.cl"]),
    outs = ["kernels.inc"],
    cmd = """for file in $(SRCS); do
        printf '{"%s", R"cl(' "$${file##*/}"; cat "$$file"; echo ')cl"},'
    done >$@""",
)

cc_library(
    name = "source",
    srcs = [
        "kernels.inc",
        "parts.cc",
        "parts.h",
        "source.cc",
    ],
    hdrs = [
        "launch.h",
        "source.h",
    ],
    visibility = [
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//ops:box",
        "//ops:view",
    ],
)

cc_library(
    name = "opencl",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "backend.h",
            "launch.h",
            "parts.*",
            "source.*",
        ],
    ),
    hdrs = ["backend.h"],
    visibility = [
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":source",
        "//ops:footprint",
        "//ops:layers",
        "//ops:sources",
        "//ops/opencl/driver",
    ],
)
