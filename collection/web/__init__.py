"""The server, and the workers' side of its site."""
