"""Files as people really save them, read into tables."""

from ogive.data.files.judgements import read_comparisons, read_rankings
from ogive.data.files.responses import read_responses, read_table
from ogive.data.files.sheet import ReadOptions

__all__ = ["ReadOptions", "read_comparisons", "read_rankings", "read_responses", "read_table"]
