"""A pretrained encoder under ONNX Runtime: from text to a vector for each subword."""

import os

# ONNX Runtime reports its use to Microsoft unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
