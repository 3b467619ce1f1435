"""The program behind `bench/run`."""
