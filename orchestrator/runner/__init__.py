"""Load, step, commit, perform effects, feed the results back."""
