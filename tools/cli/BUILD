load("//tools/common:embed.bzl", "string_literal")

package(default_visibility = ["//tests/cli:__pkg__"])

cc_binary(
    name = "inlay",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":command_line",
        ":terminal",
        "//api:inlay",
        "//tools/cli/files",
    ],
)

cc_library(
    name = "command_line",
    srcs = ["command_line.cc"],
    hdrs = ["command_line.h"],
    copts = ["-O0"],  # CLI11 takes far longer to optimise than it ever runs.
    implementation_deps = ["@deps//:cli11"],
    deps = [
        ":arguments",
        ":commands",
        ":reports",
        "//tools/cli/files",
    ],
)

cc_library(
    name = "commands",
    srcs = [
        "bench.cc",
        "classes.cc",
        "classes.h",
        "demo.cc",
        "difference.cc",
        "difference.h",
        "inputs.cc",
        "inputs.h",
        "outputs.cc",
        "outputs.h",
        "pack.cc",
        "plan_pictures.cc",
        "plan_pictures.h",
        "progress_bar.cc",
        "progress_bar.h",
        "run.cc",
        "simple_commands.cc",
        "verify.cc",
        "workload.cc",
        "workload.h",
        ":sample",
        ":upscaler",
    ],
    hdrs = ["commands.h"],
    deps = [
        ":arguments",
        ":reports",
        "//api:inlay",
        "//tools/cli/files",
        "//tools/viewer",
    ],
)

cc_library(
    name = "reports",
    srcs = [
        "json_reports.cc",
        "text_reports.cc",
    ],
    hdrs = [
        "json_reports.h",
        "reports.h",
        "text_reports.h",
    ],
    copts = ["-O0"],  # So does the JSON library.
    implementation_deps = [
        ":terminal",
        "//tools/common:json",
        "@deps//:fmt",
    ],
    deps = ["//api:inlay"],
)

cc_library(
    name = "arguments",
    srcs = ["arguments.cc"],
    hdrs = ["arguments.h"],
    deps = [
        "//api:inlay",
        "//tools/cli/files",
    ],
)

cc_library(
    name = "terminal",
    srcs = ["terminal.cc"],
    hdrs = ["terminal.h"],
    deps = ["//tools/common:text"],
)

string_literal(
    name = "upscaler",
    src = "//examples/upscaler:upscaler.onnx",
    out = "upscaler.onnx.inc",
)

string_literal(
    name = "sample",
    src = "//examples/upscaler:sample.png",
    out = "sample.png.inc",
)
