"""The world graph and the engine that changes it."""
