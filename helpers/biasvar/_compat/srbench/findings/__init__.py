"""The study's tables, put into sentences. All return plain text, which the caller escapes."""
