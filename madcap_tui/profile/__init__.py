"""The profile: notes on each answering model's weaknesses, and the lessons and precedents of audits."""
