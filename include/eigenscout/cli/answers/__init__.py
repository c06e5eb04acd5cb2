"""The answers to the commands of cli/questions.py, as text or JSON. `--help` imports none of this."""
