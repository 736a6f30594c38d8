"""`greenroom eval`: scripted conversations, what is counted in their replies, and a sheet for a blind judge."""
