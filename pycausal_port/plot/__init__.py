"""Pictures of results. Needs matplotlib."""
