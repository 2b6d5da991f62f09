workspace(name = "inlay")

load("//third_party:environment.bzl", "pinned_libraries", "pinned_toolchain")

pinned_libraries(name = "deps")

pinned_toolchain(name = "toolchain")

register_toolchains("@toolchain")
