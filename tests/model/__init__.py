"""The fact rules written a second time, and tests that hold the product to them."""
