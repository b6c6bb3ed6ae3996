"""Notes on a model's weaknesses, and their curation."""
