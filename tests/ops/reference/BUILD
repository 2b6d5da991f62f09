load("//tests:test.bzl", "inlay_test")

[
    inlay_test(
        name = name,
        deps = [
            "//ops:quantization",
            "//ops/reference",
            "//tests/graph:sketch",
        ],
    )
    for name in [
        "half_test",
        "quantized_layers_test",
        "quantized_operators_test",
        "random_nodes_test",
        "reference_test",
    ]
]
