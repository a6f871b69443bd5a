"""Folders of TFRecord shards: how values are stored, written and listed."""
