"""Find leakage in an unmodified script, by altering its test rows and running it again.

A few test rows, the witnesses, are left as they are, and so are the training rows. If anything that
is computed for one of them moves, then the altered rows reached it.

`check` starts a `supervisor` process. Each layer under it uses only those after it: `analysis`
plans the runs and gives the verdict, `tracking` follows the rows through one run, `replay` alters
them, `adapters` knows the libraries, and `runtime` instruments and confines the script.
"""
