"""What the seats are asked, and in which order."""
