"""Side-by-side timings. Run with `make bench`; docs/results.md has the options."""
