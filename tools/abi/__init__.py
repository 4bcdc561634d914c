"""The record of the C ABI: what programs that are already compiled rely on."""
