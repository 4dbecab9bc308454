"""The criterions. Checkpoints store their classes' names, which therefore stay."""
