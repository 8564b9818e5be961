"""The editor's work on a draft. But for `drafts`, it runs in a helper process."""
