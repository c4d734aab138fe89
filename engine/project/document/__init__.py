"""The text of a project file, changed only where the project changed.

A style-keeping TOML library needs seconds to parse a large project, and an edit has milliseconds. So `tomllib`
reads and validates the file, and these modules, which may take its validity for granted, splice the changes in.
"""
