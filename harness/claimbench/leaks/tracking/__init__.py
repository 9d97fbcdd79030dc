"""Follow rows through one run of a script, and leave a `trace` of it.

`run` executes the script, which tells the `watcher` of every operation. Rows get ids at their
`sources` and in `data_files`. `flow` gives each value one of the `tags`, with help from
`placement`, `lineage`, `containers` and `batches`. `statistics`, `models`, `scores` and `choices`
note what is done with the rows, and `profiles` what they hold. In a replay, `selections` keeps
every row in its place.
"""
