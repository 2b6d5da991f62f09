"""The sweep: models as people export them, beside ONNX Runtime. docs/models.md gives the method."""
