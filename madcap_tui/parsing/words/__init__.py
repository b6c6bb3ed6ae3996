"""How English and Korean say words, numbers, units and negations. Shared by drift and clustering."""
