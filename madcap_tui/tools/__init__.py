"""What seats may look at: a script that they wrote, the repository, and the checks that the user named."""
