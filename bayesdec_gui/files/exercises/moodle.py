"""Writes exercises in Moodle's XML format, as one numerical question for each number that is asked for."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from bayesdec_gui.display.document import Block, Paragraph, as_html
from bayesdec_gui.files.pages import paper_colour
from bayesdec_gui.topics.exercises.exercise import Answer, Exercise, Topic
from bayesdec_gui.topics.exercises.sheet import ExerciseSheet
from bayesdec_gui.topics.exercises.text.key import solution_blocks
from bayesdec_gui.topics.exercises.text.problem import TOPIC_NAMES, answer_name, context_text, problem_blocks
from bayesdec_gui.topics.exercises.text.sheet import sheet_title

_LONGEST_NAME = 200  # Moodle keeps 255 characters of a name


def moodle_questions(sheet: ExerciseSheet) -> bytes:
    """Return the file's content. Each topic is a category, from which a quiz can draw a variant at random."""
    quiz = Element("quiz")
    quiz.append(ElementTree.Comment(" Made with BayesDec "))
    title = "".join(filter(str.isprintable, sheet_title(sheet, is_key=False)))[:_LONGEST_NAME]
    for topic in sheet.exercises[0].topics:
        # In a category's path a slash separates the levels, and a doubled one stands for itself.
        path = f"$course$/top/{title.strip('/').replace('/', '//')}/{TOPIC_NAMES[topic]}"
        _add_text(SubElement(quiz, "question", type="category"), "category", path)
        for number, exercise in enumerate(sheet.exercises, start=1):
            for part, answer in enumerate(exercise.answers[topic], start=1):
                quiz.append(_question(f"Exercise {number}: {TOPIC_NAMES[topic]} ({part})", exercise, topic, answer))
    ElementTree.indent(quiz)
    return ElementTree.tostring(quiz, "UTF-8", xml_declaration=True) + b"\n"


def _add_text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element


def _question(name: str, exercise: Exercise, topic: Topic, answer: Answer) -> Element:
    form = "Give a whole number." if answer.is_a_count else f"Give a decimal number, to {answer.digits} digits or more."
    asked = f"{context_text(exercise, topic)} Find {answer_name(exercise, answer)}. {form}".strip()
    statement: list[Block] = [*([] if topic == "estimates" else problem_blocks(exercise)), Paragraph(asked)]
    question = Element("question", type="numerical")
    _add_text(question, "name", name)
    for tag, blocks in (("questiontext", statement), ("generalfeedback", solution_blocks(exercise, topic))):
        _add_text(question, tag, as_html(blocks, paper_colour, paper=True), format="html")
    SubElement(question, "defaultgrade").text = "1"
    right = _add_text(question, "answer", f"{answer.value:.10g}", fraction="100")
    SubElement(right, "tolerance").text = f"{answer.tolerance:g}"
    return question
