"""The stage in which people judge trained models, and its report."""
