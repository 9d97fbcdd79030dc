"""What is known of each library and file format. Nothing here looks at a variable's name.

`values`, `sketches` and `tables` handle the containers that data comes in, and `files` the formats
that it is stored in. `arrays` knows how NumPy, pandas, polars and torch move rows. `libraries`
gives each call its role, by asking the adapter for the callee's library.
"""
