"""Titles, catalogues, matching, jobs and review tables."""
