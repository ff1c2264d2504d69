"""The corpus, training, evaluation and benchmarks."""
