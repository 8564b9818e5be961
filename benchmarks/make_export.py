"""Writes the demo's Moodle export to stdout. Its students are invented.

The marks in it are those of an LMS that compares text, so other spellings lost marks.
"""

import csv
import random
import sys

HEADER = ["Last name", "First name", "Email address", "State", "Grade/10.00"]
HEADER += ["Question 1", "Response 1", "Question 2", "Response 2"]


def attempt(chance: random.Random) -> list[str]:
    a, b = chance.choice([(a, b) for a in range(2, 10) for b in (2, 3, 5, 7) if a != b])
    key = [f"{a}*x^{a - 1}*y", f"x^{a}", "-sin(x)", str(b)]
    right = f"{a * b}*x^{a - 1}*y + x^{a}*sin(x)"
    versions = [
        (key, right),
        ([f"{a}yx^{a - 1}", key[1], "-sin x", key[3]], f"x^{a - 1}({a * b}y + x sin x)"),
        ([key[0], key[1], "sin(x)", key[3]], right.replace("+", "-")),
        ([key[0], key[2], key[1], key[3]], right),
        ([key[0], key[1], "-sin(x", key[3]], "-"),
        ([key[0], key[1], key[2], f"{b}y"], right.replace("*y", "")),
    ]
    [(cells, determinant)] = chance.choices(versions, [40, 25, 15, 10, 3, 7])
    points = sum(map(str.__eq__, cells, key)) + 2 * (determinant == right)
    text = f"Let f(x, y) = (x^{a} y, {b}y + cos x). Find its"
    parts = "; ".join(f"part {n + 1}: {cell}" for n, cell in enumerate(cells))
    return [f"{points / 0.6:.2f}", f"{text} Jacobian.", parts, f"{text} determinant.", determinant]


if __name__ == "__main__":
    chance, writer = random.Random(1), csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(HEADER)
    for n in range(1, int(sys.argv[1]) + 1):
        writer.writerow(
            [f"{n:03}", "Student", f"s{n:03}@example.org", "Finished", *attempt(chance)]
        )
