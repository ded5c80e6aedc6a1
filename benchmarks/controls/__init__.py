"""The parts of quality.py: who works, who reviews, and the studies that they fill."""
