"""Regular blocks of delimited text to columns, in machine code. What is not plain is left to the general readers."""
