"""The scripts that put no spaces between words."""

# One character of Thai, Lao, Burmese, Khmer, Chinese or Japanese. Stored chunks, terms and name keys depend on this.
UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]"
