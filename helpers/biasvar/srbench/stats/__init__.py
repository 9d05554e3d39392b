"""Statistics over the study's cells. docs/claims.md defines each of them."""
