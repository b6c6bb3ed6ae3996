"""What every mode is built from: seats, the budget, prompts, schemas and the shared steps."""
