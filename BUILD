alias(
    name = "inlay",
    actual = "//api:inlay",
    visibility = ["//visibility:public"],
)

exports_files([
    "LICENSE",
    "docs/operators.md",
])
