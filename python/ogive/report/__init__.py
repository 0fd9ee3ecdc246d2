"""A fit as one self-contained web page, and as a notebook's output."""
