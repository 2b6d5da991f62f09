load("//tools/common:embed.bzl", "string_literal")

cc_library(
    name = "viewer",
    srcs = [
        "arenas.cc",
        "arenas.h",
        "html.cc",
        "svg.cc",
        ":page_css",
        ":page_html",
        ":page_js",
        ":still_css",
    ],
    hdrs = ["viewer.h"],
    copts = ["-O0"],  # The JSON library takes far longer to optimise than it ever runs.
    implementation_deps = [
        "//tools/common:json",
        "//tools/common:text",
        "@deps//:fmt",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = ["//api:inlay"],
)

# A page in one file cannot import, so the modules are joined into one, without their import
# statements. They then share one scope, and each must come after those that it imports.
genrule(
    name = "script",
    # do not sort
    srcs = [
        "page/dom.js",
        "page/format.js",
        "page/plan.js",
        "page/focus.js",
        "page/axis.js",
        "page/surface.js",
        "page/gestures.js",
        "page/chart.js",
        "page/chart_blocks.js",
        "page/chart_lanes.js",
        "page/memory_view.js",
        "page/tracks.js",
        "page/network_view.js",
        "page/links.js",
        "page/inspector.js",
        "page/search.js",
        "page/header.js",
        "page/main.js",
    ],
    outs = ["page.js"],
    cmd = "sed '/^import .*;$$/d; /^import /,/;$$/d' $(SRCS) >$@",
)

genrule(
    name = "style",
    srcs = [
        "page/page.css",
        "page/theme.css",
    ],
    outs = ["page.css"],
    cmd = "cat $(SRCS) >$@",
)

string_literal(
    name = "page_js",
    src = ":script",
    out = "page.js.inc",
)

string_literal(
    name = "page_html",
    src = "page/page.html",
    out = "page.html.inc",
)

string_literal(
    name = "page_css",
    src = ":style",
    out = "page.css.inc",
)

string_literal(
    name = "still_css",
    src = "still.css",
    out = "still.css.inc",
)
