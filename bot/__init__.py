"""The ways in: Discord, the command line and the web page."""
