"""The simulator, and scoring of estimators against known answers."""
