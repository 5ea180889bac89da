"""The output model, and what has changed enough to publish."""
