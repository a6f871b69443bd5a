"""Opening the lessons, and checking that a machine can run them."""
