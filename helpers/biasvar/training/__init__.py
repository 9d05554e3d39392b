"""``biasvar train``: upstream algorithms in, run files out. Only the command line imports this."""
