"""What a persona is reminded of: lore, and recall of earlier messages."""
