"""From a result to the figures and sentences that users read."""
