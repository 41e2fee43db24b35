"""Web errands, measured on real apps and practice venues."""
