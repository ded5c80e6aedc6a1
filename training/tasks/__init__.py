"""The paper's twenty tasks: building, storing and rendering their examples."""
