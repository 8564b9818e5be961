"""A quick proof for cells of two families. It gives the verdict that the usual way would."""

from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import Verdict
from grader.compare.weighted import Side, WeightedProof
from grader.question.answers import AnswerCell
from grader.question.reading import FamilyReading, Reading
from grader.syntax.terms import weights


def proof_of_equality(given: Reading, answer: AnswerCell) -> Verdict | None:
    expected = answer.reading
    scheme = answer.scheme
    if type(given) is not FamilyReading or type(expected) is not FamilyReading:
        return None
    if not scheme.is_plain:
        return None
    left, right = given.family, expected.family
    if (proof := left.proofs.get((right, scheme))) is None:
        sides = Side(given.branches[0], left.terms), Side(expected.branches[0], right.terms)
        with Precision(SAMPLE_PRECISION):
            proof = WeightedProof(*sides, scheme.prover())
        answer.reader.lasting.keep(left.proofs, (right, scheme), proof, 200)
    return proof.verdict(
        weights(left.terms, given.numbers) + weights(right.terms, expected.numbers)
    )
