"""word2vec and GloVe on the same tokens, to compare with."""
