load("//tests:test.bzl", "inlay_test")

inlay_test(
    name = "order_test",
    deps = ["//tests/support:networks"],
)

inlay_test(
    name = "packing_test",
    deps = ["//runtime/memory:packing"],
)

inlay_test(
    name = "planner_test",
    deps = ["//tests/support:networks"],
)

inlay_test(
    name = "random_graphs_test",
    size = "medium",
    deps = ["//tests/support:networks"],
)

inlay_test(
    name = "thread_pool_test",
    deps = ["//runtime:thread_pool"],
)

inlay_test(
    name = "bands_test",
    size = "medium",
    deps = ["//tests/support:networks"],
)
