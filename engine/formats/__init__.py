"""The files that people already have: one module per format, read through `reading` and written through `exporting`."""
