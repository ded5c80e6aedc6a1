"""Task construction, recipes, BART training and evaluation."""
