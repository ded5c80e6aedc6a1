"""One module per family of commands. Each imports what it needs when run, so that --help is instant."""
