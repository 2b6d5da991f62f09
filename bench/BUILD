cc_binary(
    name = "peak",
    srcs = ["peak.cc"],
    copts = ["-march=native"],
    deps = ["@deps//:highway"],
)
