"""Suites written in Python. Each module has `run(words)`, which yields rows of the report."""
