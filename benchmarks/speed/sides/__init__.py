"""Programs that are one side of a comparison, each run in a process of its own."""
