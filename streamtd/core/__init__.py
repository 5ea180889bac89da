"""What every stage shares: errors, stances, compiled loops and keyed tables."""
