"""What the daemon asks of a broker, and what it sends through one. `kafka` and `memory` provide it."""
