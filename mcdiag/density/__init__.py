"""What a log density can tell about a run that the draws alone cannot."""
