"""One reply's text: sampling candidates, ranking them and cleaning the winner."""
