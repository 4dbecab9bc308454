"""A meeting's minutes: the graph extractor chooses the lines, and the chat model writes them up."""
