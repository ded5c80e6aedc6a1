"""Studies, in layers that each import only earlier ones. docs/architecture.md has the order."""
