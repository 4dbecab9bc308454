"""The pages of a PDF to the text that a person reads on them."""
