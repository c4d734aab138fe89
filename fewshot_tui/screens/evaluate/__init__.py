"""The Evaluate tab: how good the classifier is, where the threshold should be, and what to fix."""
