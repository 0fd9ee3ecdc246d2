"""The plots that the families share. Importing this loads Matplotlib."""
