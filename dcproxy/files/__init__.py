"""Users' files, wherever they are and however they were packed, as bytes, lines and rows."""
