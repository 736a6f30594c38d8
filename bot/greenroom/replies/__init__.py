"""When to answer, and producing the reply. Knows no front end."""
