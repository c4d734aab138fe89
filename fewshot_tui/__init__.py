"""The app, the command line and the server."""
