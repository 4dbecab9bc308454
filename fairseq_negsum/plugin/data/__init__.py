"""Prepared folders, and the fairseq datasets over them."""
