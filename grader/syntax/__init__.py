"""Text or LaTeX to an immutable tree, and back."""
