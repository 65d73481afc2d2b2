"""Flows whose inputs and outputs are bound to brokers."""
