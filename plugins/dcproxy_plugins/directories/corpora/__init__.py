"""Training data as other tools keep it: fastText, a folder for each class, and Annif."""
