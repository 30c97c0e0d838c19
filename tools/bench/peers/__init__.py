"""Calls into the libraries that the benchmark compares Graft with."""
