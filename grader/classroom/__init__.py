"""Question files and LMS exports in; reports and gradebooks out."""
