"""Tables and files in, checked arrays out."""
