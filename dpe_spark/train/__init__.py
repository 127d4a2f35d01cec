"""Fit DW2V to the PPMI matrices, on the driver."""
