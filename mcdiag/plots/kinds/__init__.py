"""One public plot a file."""
