"""A small recurrent network that tags words, and hints to the chart which spans and heads are likely."""
