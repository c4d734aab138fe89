"""A classifier as a folder that runs without this package."""
