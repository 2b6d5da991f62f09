load("//tests:test.bzl", "inlay_test")

inlay_test(
    name = "base_test",
    deps = ["//base"],
)
