"""A stand-in for Prolific on loopback, to rehearse and test against."""
