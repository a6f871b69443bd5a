"""MNIST and pictures, as NumPy arrays. Nothing here imports TensorFlow."""
