"""One response cell against one answer cell: its kind, its rules and its remark."""
