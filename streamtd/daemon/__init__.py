"""The loops that attach the pipeline to its backends, with metrics and health."""
