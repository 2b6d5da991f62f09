load("//tests:test.bzl", "inlay_test")

[
    inlay_test(
        name = name,
        deps = [
            "//ops/reference",
            "//tests/graph:sketch",
        ],
    )
    for name in [
        "random_nodes_test",
        "reference_test",
    ]
]
