"""The daemon as a program: its link to a web process, the HTTP API, the page and a client."""
