"""Where pairs are voted on: the stored examples, and the engines that search them."""
