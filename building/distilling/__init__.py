"""Teaching the smaller reader to answer as the larger one does (Hinton, Vinyals and Dean 2015)."""
