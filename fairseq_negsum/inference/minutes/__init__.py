"""A meeting's minutes: the graph extractor chooses the lines, and the writer takes notes on them."""
