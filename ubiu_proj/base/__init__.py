"""Plumbing that every stage uses: errors, files, columns, compiling, threads and workers."""
