"""The data and commands that make the weights which Greenroom ships."""
