"""Documents as people write them, and the prose that is in them."""
