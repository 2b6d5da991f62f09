cc_binary(
    name = "peak",
    srcs = ["peak.cc"],
    copts = ["-march=native"],
    deps = ["@deps//:highway"],
)

cc_binary(
    name = "replan",
    srcs = ["replan.cc"],
    deps = ["//api:inlay"],
)
