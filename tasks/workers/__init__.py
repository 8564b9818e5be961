"""Running workers, and a private Redis where there is no other."""
