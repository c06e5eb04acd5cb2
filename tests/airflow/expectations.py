# A config's lines that make the last gate fail.
IMPOSSIBLE = """
[[expectations]]
table = "scores"
type = "expect_column_values_to_be_between"
kwargs = {column = "score", min_value = 1e6}
"""
