"""Our model for the same chart: weights on features, learnt by the averaged perceptron."""
