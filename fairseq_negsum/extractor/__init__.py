"""The second paper: the graph, the oracle, the network, and the choice of an extract."""
