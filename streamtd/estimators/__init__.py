"""Matrices in, probabilities out."""
