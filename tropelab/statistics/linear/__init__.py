"""The linear mixed-effects model behind the outcome `continuous`."""
