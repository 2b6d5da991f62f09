exports_files(["test.bzl"])
