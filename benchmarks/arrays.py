"""A 12 by 12 symbolic matrix under each `match`: python -m benchmarks.arrays"""

import time

import grader

SIZE = 12


def entry(i: int, j: int, seed: int) -> str:
    forms = (
        "a*{p}+b**{k}",
        "sin({p}*t)/(a+{k})",
        "{p}*exp(a*{k})+b",
        "(a+{p})*(b-{k})",
        "sqrt({p})*cos(t)+{k}",
    )
    return forms[(i * i + 2 * j + i * j) % 5].format(p=seed + SIZE * i + j, k=1 + (i + 2 * j) % 7)


def responses(match: str, answer: list[list[str]]) -> list[list[str]]:
    if match == "span":
        below = [*answer[1:], ["0"] * SIZE]
        pairs = zip(answer, below, strict=True)
        return [[f"2*({x})+a*({y})" for x, y in zip(*rows, strict=True)] for rows in pairs]
    factor = "(a+1)/b" if match == "scalar_multiple" else "1"
    rewritten = [[f"({factor})*(({cell})+1)-{factor}" for cell in row] for row in answer]
    return rewritten[::-1] if match == "unordered" else rewritten


def main() -> None:
    # Twelve independent rows span everything, so span is also timed on fewer.
    trials = [(match, SIZE) for match in ("entries", "scalar_multiple", "unordered", "span")]
    for number, (match, rows) in enumerate([*trials, ("span", 11), ("span", 6)], 1):
        answer = [[entry(i, j, 200 * number) for j in range(SIZE)] for i in range(rows)]
        right = responses(match, answer)
        wrong = [*right[:-1], right[0]]
        times = []
        for response in (right, wrong):
            started = time.perf_counter()
            result = grader.evaluate(response, answer, {"match": match})
            times.append(time.perf_counter() - started)
            assert (result["is_correct"], "needs_review" in result) == (response is right, False)
        print(f"{match}, {rows} by {SIZE}: {times[0]:.2f} s right, {times[1]:.2f} s wrong")


if __name__ == "__main__":
    main()
