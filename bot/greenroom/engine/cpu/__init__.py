"""The int8 runner for any CPU: kernels written in Python, compiled by numba."""
