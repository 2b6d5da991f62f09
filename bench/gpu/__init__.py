"""The benchmark on an NVIDIA GPU: Inlay through OpenCL, beside PyTorch with cuDNN."""
