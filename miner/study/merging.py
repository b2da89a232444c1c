"""Merges the response files of a participant who returned several."""

from collections.abc import Sequence

from apimine.study.questionnaire import is_about_item
from apimine.study.responses import Problem, Submission


def merged(own: Sequence[Submission], problems: list[Problem]) -> Submission | None:
    """All their answers and comments together. None where they conflict, since only the researcher can choose."""
    ranked = sorted(own, key=lambda each: (-len(each.answers), -sum(each.seconds.values())))
    # In another form, the same question id stands for another item.
    forms = sorted({each.form for each in own if any(map(is_about_item, [*each.answers, *_comments(each)]))})
    answers = {question: answer for each in own for question, answer in each.answers.items()}
    differing = {question for each in own for question, _ in each.answers.items() - answers.items()}
    if len(forms) > 1 or differing:
        questions = ", ".join(sorted(differing, key=lambda question: (len(question), question)))
        conflict = f"answer the different forms {', '.join(forms)}" if len(forms) > 1 else f"differ in {questions}"
        text = f"not counted: {' and '.join(each.file for each in own)} {conflict}; keep only one of them"
        problems.append(Problem("duplicate", own[0].participant, text))
        return None
    first = ranked[0]
    whole = Submission("", first.study, forms[0] if forms else first.form, first.participant)
    used: list[str] = []
    for each in ranked:
        is_new = each is first or not each.answers.keys() <= whole.answers.keys()
        whole.answers |= each.answers
        for question, comment in _comments(each).items():
            if comment not in (known := whole.comments.get(question, "")):
                # A later save of a form often continues the comment of an earlier one.
                whole.comments[question] = comment if known in comment else f"{known}\n{comment}"
                is_new = True
        # A form's times add up over all visits, so the longest holds the others.
        whole.seconds |= {page: max(time, whole.seconds.get(page, 0)) for page, time in each.seconds.items()}
        if is_new:
            used.append(each.file)
        else:
            problems.append(Problem("duplicate", each.file, f"not counted: {whole.file} holds the same answers"))
        whole.file = " + ".join(sorted(used))
    if len(used) > 1:
        problems.append(Problem("note", whole.participant, f"merged {whole.file}, which conflict in no answer"))
    return whole


def _comments(submission: Submission) -> dict[str, str]:
    return {question: text.strip() for question, text in submission.comments.items() if text.strip()}
