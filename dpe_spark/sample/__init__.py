"""An invented newspaper with planted facts, for the demo and the tests. Nobody in it is real."""
