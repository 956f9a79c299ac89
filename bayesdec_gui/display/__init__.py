"""The means of showing a result: blocks of text, number formats, written mathematics and the marks of charts."""
