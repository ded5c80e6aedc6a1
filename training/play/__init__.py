"""A trained model as the game engine."""
