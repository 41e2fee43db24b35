"""Trains and scores the local reader."""
