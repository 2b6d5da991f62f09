"""How a C++ test is declared."""

def inlay_test(name, deps, size = "small", **kwargs):
    """A doctest binary, built from `name`.cc.

    Args:
      name: The target, and its source file without the extension.
      deps: What it tests.
      size: Bazel's test size.
      **kwargs: Passed on to cc_test.
    """
    native.cc_test(
        name = name,
        srcs = [name + ".cc"],
        size = size,
        # Test bodies take longer to optimise than to run.
        copts = ["-O0"],
        deps = deps + ["//tests/support:main"],
        **kwargs
    )
