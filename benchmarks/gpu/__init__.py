"""Whether training and summarizing work on a GPU, and how fast."""
