"""What every layer needs to run long work: seeds, tasks, progress and compiled kernels."""
