"""Figures that each show one kind of finding, where no general plot does."""
