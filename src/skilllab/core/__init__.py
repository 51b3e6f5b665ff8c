"""Values, errors and the evaluator. Nothing here does I/O."""
