"""Writes a page that students open in a browser, with sliders over results that were worked out beforehand."""
