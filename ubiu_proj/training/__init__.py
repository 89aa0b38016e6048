"""Making a model from annotated documents, and teaching it corrections."""
