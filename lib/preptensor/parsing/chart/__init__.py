"""The chart search. It knows a model only through the questions in `scoring`."""
