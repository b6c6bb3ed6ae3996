"""MADCAP: Multi-Agent Debate with a Critic-And-Profile loop."""
