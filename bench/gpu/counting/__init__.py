"""What `gpu_counts.py` and `count` are made of."""
