"""From a graph and its data to a finding: effects, checks, and the evidence for each edge."""
