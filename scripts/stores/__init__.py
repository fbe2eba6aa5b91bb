"""Real object stores on loopback, behind a proxy that can misbehave, for the tests and benchmarks."""
