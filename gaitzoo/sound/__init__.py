"""Sound to the features that models listen to."""
