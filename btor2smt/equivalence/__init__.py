"""Sequential equivalence of two designs."""
