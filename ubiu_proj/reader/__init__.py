"""The reader: a tuned encoder whose one pass gives words, sentences, tags, trees, mentions and antecedents."""
