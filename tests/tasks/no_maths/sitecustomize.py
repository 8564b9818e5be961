"""Makes `grader serve` fail wherever its own process reads or typesets mathematics."""

import sys

if "serve" in sys.orig_argv:
    from grader.classroom.quizzes import text
    from grader.syntax import cell, plain

    def refuse(*_, **__):
        raise AssertionError("Mathematics in the web process")

    for function in (plain.lex, cell.parse, text._markdown.__wrapped__):
        function.__code__ = refuse.__code__
