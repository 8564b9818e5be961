"""The teacher's language: its values, its functions, and how they are printed."""
