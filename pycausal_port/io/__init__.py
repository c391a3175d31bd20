"""Reading tables, and reading and writing graphs."""
