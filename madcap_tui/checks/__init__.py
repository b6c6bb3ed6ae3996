"""What the program verifies: fidelity, families, secrets and the label. No I/O."""
