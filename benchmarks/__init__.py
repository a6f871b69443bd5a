"""Our speed and memory beside each baseline. docs/performance.md has the results."""
