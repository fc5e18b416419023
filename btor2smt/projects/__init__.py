"""Runs SymbiYosys jobs on our engines."""
