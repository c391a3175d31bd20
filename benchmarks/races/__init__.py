"""One file per family. Each `@races` function yields the rows of one group."""
