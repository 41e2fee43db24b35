"""Reads a page without a language model: patterns for dates, times and numbers, MiniLM for what words mean."""
