"""The built-in engine: llama.cpp's server in a child process."""
