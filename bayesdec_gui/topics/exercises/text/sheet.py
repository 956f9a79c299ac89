"""Lays out a sheet of exercises and its key, as one list of blocks for each exercise."""

from string import ascii_lowercase

from bayesdec_gui.display.document import Block, Heading, Paragraph
from bayesdec_gui.topics.exercises.exercise import Exercise
from bayesdec_gui.topics.exercises.sheet import ExerciseSheet
from bayesdec_gui.topics.exercises.text.key import solution_blocks
from bayesdec_gui.topics.exercises.text.problem import problem_blocks, question_text


def sheet_title(sheet: ExerciseSheet, is_key: bool) -> str:
    """Return the title of the students' sheet, or of its key."""
    return f"{sheet.title or 'Bayesian decisions'}: {'key' if is_key else 'exercises'}"


def sheet_note(sheet: ExerciseSheet, is_key: bool) -> str:
    """Return the line under the title, which has the seed so that a sheet and its key can be matched."""
    advice = "Numbers are shown to four digits." if is_key else "Keep four digits as you work, and answer to three."
    return f"Sheet {sheet.seed}. {advice}"


def exercise_blocks(exercise: Exercise, number: int, is_key: bool) -> list[Block]:
    """Return one exercise with its questions, and in the key with the working under each question."""
    blocks: list[Block] = [Heading(f"Exercise {number}"), *problem_blocks(exercise)]
    for letter, topic in zip(ascii_lowercase, exercise.topics, strict=False):
        prefix = f"({letter}) " if len(exercise.topics) > 1 else ""
        blocks.append(Paragraph(prefix + question_text(exercise, topic), strong=is_key))
        if is_key:
            blocks += solution_blocks(exercise, topic)
    return blocks
