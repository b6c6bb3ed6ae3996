"""Limits on what a user can ask for, each well above real use."""

MAX_ROUNDS = 10
MAX_CRITICS = 8
MAX_MEMBERS = 31
MAX_QUESTION_LENGTH = 200_000
MAX_PERSONA_LENGTH = 8000
MAX_LOOKS = 5
