"""A course's record, in SQL: quizzes, students, attempts and marks, which outlive any job."""
