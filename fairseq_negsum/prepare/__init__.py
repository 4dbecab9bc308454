"""Records to prepared folders."""

from fairseq_negsum import register

register()
