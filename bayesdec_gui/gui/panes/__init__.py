"""Painting charts, on screen and on paper."""
