"""An emulated robot on an emulated bus, with an operator who can meddle."""
