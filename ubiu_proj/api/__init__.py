"""The doors for programs: the Python API, the spaCy component, and resolving whole files."""
