"""What every notebook needs: checked parameters, computed prose, figures and tables."""

from biasvar.notebook._page import Page, listing, start, text

__all__ = ["Page", "listing", "start", "text"]
