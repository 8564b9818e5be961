"""An answer and its parameters, compiled into one Question."""
