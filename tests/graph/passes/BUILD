load("//tests:test.bzl", "inlay_test")

[
    inlay_test(
        name = name,
        deps = [
            "//graph/passes",
            "//ops/reference",
            "//tests/graph:sketch",
        ],
    )
    for name in [
        "idioms_test",
        "make_integer_test",
        "passes_test",
        "simplify_test",
        "types_test",
    ]
]
