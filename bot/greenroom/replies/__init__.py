"""The life of a reply: what may be heard, when to answer, the queue, and finishing what a fault left undone."""
