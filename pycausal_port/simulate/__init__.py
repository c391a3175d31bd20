"""R's random stream, random graphs and random data."""
