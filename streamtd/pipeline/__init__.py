"""The stages joined into one scope, free of I/O. Every command that scores runs this."""
