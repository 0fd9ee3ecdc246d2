"""The grids behind docs/validation.md, and the page made from their results."""
