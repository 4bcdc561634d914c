"""What the measuring commands share: the models, the runtimes and the clock."""
