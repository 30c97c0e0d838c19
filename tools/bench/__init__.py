"""The benchmark: Graft beside its peers, with both results checked."""
