"""Which few pages to check. docs/planning.md describes the methods.

`planner.make_plan` reads a site's pages (`sources`, `scanner`), finds what each covers
(`containment` or `patterns`), chooses among them (`exact` or `paper`), and returns a `result.Plan`.
"""
