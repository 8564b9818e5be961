"""The pages inside an LMS: a launch, the student's quiz, and the teacher's tools."""
