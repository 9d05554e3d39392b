"""Files of runs in, audited runs out."""
