"""The site's guards, and the workers' side of it."""
