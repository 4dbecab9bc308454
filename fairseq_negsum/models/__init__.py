"""The plugin's architectures. `--user-dir` imports this package too."""
