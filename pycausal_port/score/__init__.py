"""Scores, the GES family and LiNGAM."""
