"""A scope's posts, influence graph and sparse matrices, sliding with event time."""
