"""EDUs, discourse dependencies, coreference, the graph and oracle labels. Nothing here needs fairseq."""
