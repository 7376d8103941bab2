"""The built-in operators in torch and in NumPy."""
