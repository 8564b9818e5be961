"""Circular and hyperbolic functions as exponentials, in which their identities cancel."""

from flint import fmpq

from grader.compare.exact.expansion import Expansion
from grader.compare.exact.polynomials import ONE, Polynomial, accumulate, minus, scaled
from grader.compare.exact.powers import HALF
from grader.compare.numeric import balls
from grader.compare.numeric.evaluation import sample
from grader.syntax import tree
from grader.syntax.functions import CIRCULAR, INVERSES, TRIGONOMETRIC
from grader.syntax.tree import Node

_OF_ANGLE = {INVERSES[name]: name for name in CIRCULAR}
REWRITTEN = frozenset({*TRIGONOMETRIC, *_OF_ANGLE, "sinc", "erf"})


class ExponentialExpansion(Expansion):
    def call(self, name: str, arguments: list[Polynomial], node: Node) -> Polynomial:
        x = arguments[0]
        if name in _OF_ANGLE and (angle := self.known_angle(name, x, node)) is not None:
            return angle
        # sinc(pi*n) is not zero, although sin(pi*n) is.
        on_integers = name == "sinc" and any(atom.integer for atom in self.atoms)
        if name not in REWRITTEN or name in _OF_ANGLE or on_integers or not x:
            return super().call(name, arguments, node)
        if name == "erf":
            return self.erf(x)
        circular = not name.endswith("h")
        angle = scaled(x, 1, self.imaginary()) if circular else x
        up = self.exp(angle)
        down = self.exp(scaled(angle, -1))
        if name in ("cos", "cosh"):
            return scaled(accumulate(dict(up), down), HALF)
        sine = scaled(minus(up, down), HALF, -self.imaginary() if circular else 0)
        if name in ("sin", "sinh"):
            return sine
        cosine = scaled(accumulate(dict(up), down), HALF)
        above, below = {
            "tan": (sine, cosine),
            "cot": (cosine, sine),
            "sec": ({0: ONE}, cosine),
            "csc": ({0: ONE}, sine),
            "sinc": (sine, x),
        }[name.removesuffix("h")]
        return self.times(above, self.inverse(below))

    def exp(self, argument: Polynomial) -> Polynomial:
        """Multiples of 15 degrees become surds."""
        if tree.PI not in self.named:
            return super().exp(argument)
        argument = dict(self.reduced(argument))
        twelfths = argument.get(self.half_turn(), fmpq(0)) * 12
        if twelfths.q != 1 or not twelfths:
            return super().exp(argument)
        del argument[self.half_turn()]
        i = self.imaginary()
        root2 = self.number(2).unit // 2
        root3 = self.number(3).unit // 2
        quarter = fmpq(1, 4)
        step = {root2 + root3: quarter, root2: quarter, i + root2 + root3: quarter}
        step[i + root2] = -quarter
        right_angles, rest = divmod(int(twelfths.p) % 24, 6)
        turn = self.reduced(scaled(self.raised(step, rest), 1, i * right_angles))
        return self.times(turn, super().exp(argument))

    def known_angle(self, name: str, x: Polynomial, node: Node) -> Polynomial | None:
        """An inverse function's value, if it is a multiple of 15 degrees: guessed, then checked."""
        if tree.symbols(node):
            return None
        turns = sample(
            tree.div(tree.mul(tree.number(12), node), tree.PI), self.assumptions.first_point
        )
        guess = None if turns is None else balls.approximate(turns)
        if guess is None:
            return None
        whole = fmpq((guess + HALF).floor())
        if balls.differ(turns, whole):
            return None

        angle = scaled({self.symbol(tree.PI).unit: ONE}, whole / 12)
        function = tree.call(_OF_ANGLE[name], self.as_tree(angle))
        return None if self.numerator(minus(self.of(function), x)) else angle

    def erf(self, x: Polynomial) -> Polynomial:
        """In terms of erfc, which keeps its accuracy where erf is almost 1."""
        sign = 1 if x[max(x)] > 0 else -1
        x = scaled(x, sign)
        tail = self.application("erfc", [x], tree.call("erfc", self.as_tree(x)))
        return {0: fmpq(sign), tail.unit: fmpq(-sign)}
