"""English and Korean stems, numbers and units, for fidelity checks, equal answers and the profile."""
