from importlib.metadata import version

VERSION = version("array-grader")
