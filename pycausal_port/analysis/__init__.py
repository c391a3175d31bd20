"""Any method on a table by name, the agreement of several, and the bootstrap."""
