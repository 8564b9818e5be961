"""Values of trees at points, with proven error bounds."""
