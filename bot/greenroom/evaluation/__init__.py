"""`greenroom eval`: scripted conversations, and what is counted in their replies."""
