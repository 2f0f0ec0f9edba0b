"""The web pages, figures and reports."""
