"""The TFRecord format: writing, inspecting, salvaging, converting. None of it needs TensorFlow."""
