"""Closed assertions and old orphans, kept in the store until an event names them.

Whether something is cold or in the process changes no result, so either may happen at any sweep.
"""
