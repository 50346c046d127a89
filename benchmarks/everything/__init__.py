"""Times every command, method, SQL function and view at two sizes, and lists the worst growth first."""
