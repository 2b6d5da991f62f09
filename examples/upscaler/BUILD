exports_files(
    [
        "sample.png",
        "upscaler.onnx",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools/cli:__pkg__",
    ],
)
