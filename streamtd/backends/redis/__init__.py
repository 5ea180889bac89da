"""Redis: connecting, the embedded server, and the layout of stored state."""
