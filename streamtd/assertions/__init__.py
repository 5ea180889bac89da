"""What a text says: its words, its stance, and the assertion it belongs to."""
