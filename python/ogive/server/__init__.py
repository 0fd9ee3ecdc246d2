"""Scoring over HTTP. Needs the extra `server`."""

from ogive.server.app import create_app

__all__ = ["create_app"]
