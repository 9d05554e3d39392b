"""The process in which fits run, in whichever environment has the algorithm.

This folder and ``methods`` therefore import nothing of biasvar, and run on Python 3.7 with NumPy.
"""
