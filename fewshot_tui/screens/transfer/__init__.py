"""The dialogs that bring examples in from other formats, and send them out."""
