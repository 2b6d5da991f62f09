workspace(name = "inlay")

load("//third_party:environment.bzl", "pinned_libraries", "pinned_opencl", "pinned_toolchain")

pinned_libraries(name = "deps")

pinned_opencl(name = "opencl")

pinned_toolchain(
    name = "toolchain",
    cpu = "x86_64",
    environment = "build",
)

register_toolchains("@toolchain")

# Only --config=arm64 registers this, so other builds need no .env/arm.
pinned_toolchain(
    name = "arm64",
    cpu = "aarch64",
    # As in a Raspberry Pi 5: it has dot products and f16, and none of the later extensions.
    emulated_core = "cortex-a76",
    environment = "arm",
    # Fusing a multiply with an add would round quantised results otherwise than on x86.
    flags = ["-ffp-contract=off"],
)
