"""Plain torch modules and functions, with no fairseq in them."""
