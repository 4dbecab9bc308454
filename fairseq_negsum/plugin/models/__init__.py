"""The architecture `edu_gat`, and faster passes over fairseq's own Transformer."""
