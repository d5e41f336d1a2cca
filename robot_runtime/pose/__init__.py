"""Where the body is, from whatever source can tell."""
