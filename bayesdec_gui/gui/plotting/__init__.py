"""The painter that draws charts, on screen and into files."""
