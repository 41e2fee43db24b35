"""Reads a site for a setting: what can be set, what leads further, and how well each fits a wish."""
