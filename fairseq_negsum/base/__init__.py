"""Errors, the hub, devices, workers, and the safe replacement of files."""
