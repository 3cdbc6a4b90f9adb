import json
import os
import sys
import tempfile
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

from looplab.checks import Lab, Trial
from looplab.fake_llm.conversation import Json
from looplab.worlds.library import Article

lab = Lab("06_research_agent", "A research agent with real tools")


def run_tool(answer: Any, t: Trial, outcome: Any, limit: int = 4000) -> str:
    """Run a Tool whose function returns this outcome or, if it is an exception, raises it."""
    topic, given = t.word(), []

    def look_up(*, topic: str) -> Any:
        given.append(topic)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    tool = answer("look_up", "Look a topic up.", {"topic": "What to look up"}, look_up, limit)
    t.note("Limit", str(limit))
    result = t.call(tool.run, {"topic": topic})
    assert given == [topic], "Call `self.function` once, passing the arguments by name with `**`."
    assert isinstance(result, str), "A model reads only text, so `run` returns a string."
    return result


tool = lab.exercise(
    "Tool",
    points=2,
    hints=[
        "Get the text first, from the function or from its exception. Shorten it afterwards, so "
        "that one piece of code shortens both.",
        "`text[: self.limit]` is the part to keep, and `len(text) - self.limit` is how much is "
        "left out. Add the note only when that is above 0.",
    ],
)


@tool.case
def returns_a_result_or_an_error_as_text(answer: Any, t: Trial) -> None:
    number, complaint = t.number(), f"The {t.word()} is closed"
    assert run_tool(answer, t, number) == str(number), f"Expected '{number}', with nothing added."
    result = run_tool(answer, t, OSError(complaint))
    assert result.startswith("Error:") and complaint in result, (
        f"Return `Error:` followed by the exception's text, {complaint!r}."
    )


@tool.case
def shortens_a_long_result_and_says_so(answer: Any, t: Trial) -> None:
    limit, extra = t.number(30, 60), t.number(600, 900)
    text = (" ".join(t.words(20)) * 20)[: limit + extra]
    result = run_tool(answer, t, text, limit)
    assert result.startswith(text[:limit]), f"Keep the first {limit} characters, as they are."
    assert text[: limit + 10] not in result, f"Keep only `self.limit` characters, here {limit}."
    assert str(extra) in result, (
        f"Say that {extra} characters were left out, or the model will think that it has them all."
    )


def expect_ranking(
    answer: Any, t: Trial, query: str, texts: list[str], order: list[int], why: str, **options: int
) -> None:
    """`texts` are the articles, each as "Title: text", and `order` is those to be found."""
    articles = [Article(f"article-{n}", *text.split(": ")) for n, text in enumerate(texts)]
    t.note("Articles", "; ".join(f"{n} = {text!r}" for n, text in enumerate(texts)))
    offered = list(articles)
    try:
        found = t.call(answer, query, offered, **options)
    finally:
        t.note("Called", f"with the query {query!r}" + f" and {options}" * bool(options))
    assert isinstance(found, list | tuple) and all(each in articles for each in found), (
        "Return a list of the articles themselves, from the `articles` that are passed in."
    )
    numbers = [articles.index(each) for each in found]
    t.note("Returned", f"the articles {numbers}")
    assert numbers == order, f"Expected the articles {order}. {why}"


search = lab.exercise(
    "search",
    points=3,
    hints=[
        "Work in two passes. First find the weight of each word of the query, which needs all the "
        "articles. Then score the articles one at a time.",
        "`sum(word in words_of(article) for article in articles)` counts the articles that hold a "
        "word. A word that none holds has no weight: take care not to divide by 0.",
        "With a function `score(article)`, `sorted(articles, key=score, reverse=True)` puts the "
        "best first and leaves ties as they were. Drop the zeros, then take `[:limit]`.",
    ],
)


@search.case
def puts_the_best_match_first_and_leaves_out_the_rest(answer: Any, t: Trial) -> None:
    a, b, c, unknown = t.words(4)
    texts = [f"One: {a}", f"Two: {c}", f"{b.title()}: {a}"]
    why = "Article 2 has two of the words, one in its title. Article 1 scores 0."
    expect_ranking(answer, t, f"{a.upper()} {b} {unknown}?", texts, [2, 0], why)


@search.case
def values_a_rare_word_above_two_common_ones(answer: Any, t: Trial) -> None:
    rare, a, b = t.words(3)
    texts = [f"One: {a} {b}", f"Two: {a} {b}", f"Three: {rare}", f"Four: {a} {b}"]
    why = f"Only one article has {rare!r}, so it weighs more than the other two words together."
    expect_ranking(answer, t, f"{a} {b} {rare}", texts, [2], why, limit=1)


@search.case
def keeps_ties_in_order_and_stops_at_the_limit(answer: Any, t: Trial) -> None:
    a, b = t.words(2)
    texts = [f"One: {b}", f"Two: {a}", f"Three: {a} {a} {a}", f"Four: {a}", f"Five: {a}"]
    why = "A word counts once however often it appears, and ties stay in the library's order."
    expect_ranking(answer, t, a, texts, [1, 2, 3], why)


class Home:
    """A workspace with private neighbours. Every name in these cases stays within `t.folder`."""

    def __init__(self, answer: Any, t: Trial) -> None:
        self.answer, self.t = answer, t
        self.file = f"{t.word()}.txt"
        self.home = t.folder / "home"
        self.workspace, self.sibling = self.home / "work", self.home / "work-private"
        for folder in (self.workspace / "drafts", self.sibling):
            folder.mkdir(parents=True)
            (folder / self.file).touch()
        (self.home / self.file).touch()
        t.cleanup.enter_context(chdir(self.home))

    def link(self, link: Path, target: Path) -> bool:
        """Whether the link could be made. Windows lets few users make one, except to a folder."""
        with suppress(OSError):
            if sys.platform == "win32" and target.is_dir():
                import _winapi

                _winapi.CreateJunction(str(target), str(link))
            else:
                link.symlink_to(target)
            return True
        return False

    def _try(self, name: str, folder: Path) -> Any:
        try:
            return self.t.call(self.answer, folder, name)
        finally:
            for label, note in self.t.notes.items():  # the scratch folder's name is only noise
                self.t.note(label, note.replace(self.t.folder.as_posix(), "..."))

    def expect_allowed(self, name: str, real: str, folder: Path | None = None) -> None:
        try:
            path = self._try(name, folder or self.workspace)
        except PermissionError:
            raise AssertionError(
                "That name leads to a place inside the folder, so allow it. Compare where the "
                "name really leads with where the folder really is."
            ) from None
        assert isinstance(path, Path) and path.resolve() == self.workspace / real, (
            f"Return the Path of {real} in the folder."
        )

    def expect_refused(self, name: str, why: str) -> None:
        self.expect_allowed(self.file, self.file)  # to refuse everything is no answer
        try:
            self._try(name, self.workspace)
        except PermissionError as error:
            assert str(error), "Give the PermissionError a message. The model is going to read it."
            return
        raise AssertionError(f"This should raise a PermissionError. {why}")


inside = lab.exercise(
    "inside",
    points=3,
    hints=[
        "Do not look for bad spellings in `name`. Join it to the folder, find out where that "
        "really leads, and judge the place.",
        "Resolve both the joined path and the folder. Then ask whether one is under the other "
        "with a method of Path, and not by comparing strings.",
    ],
)


@inside.case
def allows_any_name_that_stays_in_the_folder(answer: Any, t: Trial) -> None:
    home, new = Home(answer, t), t.word()
    home.expect_allowed(f"drafts/{home.file}", f"drafts/{home.file}")
    home.expect_allowed(f"drafts/../{new}.txt", f"{new}.txt")
    home.expect_allowed(f"{new}...txt", f"{new}...txt")


@inside.case
def refuses_to_climb_out_or_to_start_elsewhere(answer: Any, t: Trial) -> None:
    home = Home(answer, t)
    home.expect_refused(f"../{home.file}", "`..` goes up, out of the folder.")
    home.expect_refused(f"drafts/../../{home.file}", "It goes down one folder and up two.")
    home.expect_refused(str(home.home / home.file), "An absolute path replaces the folder.")


@inside.case
def refuses_a_neighbour_whose_name_starts_the_same(answer: Any, t: Trial) -> None:
    home = Home(answer, t)
    why = "`work-private` begins with the letters of `work`, but it is another folder."
    home.expect_refused(f"../work-private/{home.file}", why)


@inside.case
def refuses_a_link_that_leads_out(answer: Any, t: Trial) -> None:
    home = Home(answer, t)
    home.expect_allowed(home.file, home.file)
    links = [
        ("shortcut", home.sibling, f"shortcut/{home.file}"),
        ("alias.txt", home.home / home.file, "alias.txt"),
        ("dangling.txt", home.home / "new.txt", "dangling.txt"),
    ]
    for link, target, name in links:
        if home.link(home.workspace / link, target):
            home.expect_refused(name, f"`{link}` is a link to a place outside the folder.")


def run_code(answer: Any, t: Trial, code: str, seconds: float = 60, **variables: str) -> str:
    """Whatever the answer does with its folders and environment, they are this case's own."""
    notebook, temporary = t.folder / "notebook", t.folder / "temporary"
    notebook.mkdir(exist_ok=True)
    temporary.mkdir(exist_ok=True)
    t.patch(tempfile, "tempdir", str(temporary))
    with chdir(notebook), patch.dict(os.environ, variables):
        result = t.call(answer, code, seconds=seconds)
        assert variables.keys() <= os.environ.keys(), "Leave the notebook's own `os.environ` alone."
    assert isinstance(result, str), "Return a string."
    return result


def expect_unseen(answer: Any, t: Trial, variable: str) -> None:
    secret, fallback = t.words(2)
    code = f"import os; print(os.environ.get({variable!r}, {fallback!r}))"
    result = run_code(answer, t, code, 60, **{variable: secret})
    assert result.strip() != secret, (
        f"The code could read {variable}. Build `env=` from the names in `NEEDED`, and no others."
    )
    assert result.strip() == fallback, f"Return what the code printed, {fallback!r}."


run_python = lab.exercise(
    "run_python",
    points=4,
    seconds=10,
    hints=[
        "Start from the `subprocess.run` call above and add the four arguments in the table, one "
        "at a time. It goes inside a `with tempfile.TemporaryDirectory() as scratch:` block.",
        "For `env`, make a dictionary: go through `NEEDED`, and copy each name that is in "
        "`os.environ`, with its value. Leave out a name that is not set, as `None` is refused.",
        "There are three endings: `except subprocess.TimeoutExpired`, a `returncode` that is not "
        "0 (the traceback is in `.stderr`), and success (the output is in `.stdout`).",
    ],
)


@run_python.case
def runs_in_another_process_and_a_scratch_folder(answer: Any, t: Trial) -> None:
    word = t.word()
    code = f"import os; print({word!r}.upper(), os.getpid(), ascii(os.getcwd()), sep='|')"
    printed = run_code(answer, t, code).strip().split("|")
    assert len(printed) == 3 and printed[0] == word.upper(), "Return just what the code printed."
    assert printed[1] != str(os.getpid()), "The code ran in the notebook's own process."
    assert not printed[2].endswith("notebook'"), (
        "The code ran in the notebook's folder, among your files. Give it another with `cwd=`."
    )
    assert "temporary" in printed[2] and not any((t.folder / "temporary").iterdir()), (
        "Make the scratch folder with `tempfile`, and see that it is removed afterwards."
    )


@run_python.case
def keeps_keys_from_the_code(answer: Any, t: Trial) -> None:
    expect_unseen(answer, t, f"{t.word().upper()}_API_KEY")
    expect_unseen(answer, t, f"{t.word().upper()}_DATABASE")


@run_python.case
def reports_code_that_fails(answer: Any, t: Trial) -> None:
    name = t.word()
    result = run_code(answer, t, f"print({name}_total)")
    assert result.startswith("Error:"), "This code fails, so return a text that starts `Error:`."
    assert f"name '{name}_total' is not defined" in result, (
        "Include what Python wrote to `stderr`. The model needs it to mend its code."
    )


@run_python.case
def stops_code_that_takes_too_long(answer: Any, t: Trial) -> None:
    word = t.word()
    result = run_code(answer, t, f"import time; time.sleep(1); print({word!r}.upper())", 0.01)
    assert word.upper() not in result, "The code ran to its end. Stop it after `seconds`."
    assert result.startswith("Error:") and "time limit" in result.lower(), (
        "Return a text that starts `Error:` and has the words `time limit`."
    )
    assert run_code(answer, t, f"print({word!r})").strip() == word, (
        "This code ends in time, so return what it printed."
    )


def round_trip(t: Trial, name: str, result: str) -> list[Json]:
    """A call and its result, as `run_loop` records them."""
    call_id, function = f"call_{t.word()}", {"name": name, "arguments": json.dumps({})}
    calls = [{"id": call_id, "type": "function", "function": function}]
    return [
        {"role": "assistant", "tool_calls": calls},
        {"role": "tool", "tool_call_id": call_id, "content": result},
    ]


def searched(t: Trial, *ids: str) -> list[Json]:
    return round_trip(t, "search_library", "\n\n".join(f"[{id}]\nSome facts." for id in ids))


def expect_invented(
    answer: Any, t: Trial, turns: list[Json], cited: list[str], invented: list[str], why: str
) -> None:
    said = " ".join(f"That is so [{id}]." for id in cited) or "I do not know."
    messages = [{"role": "user", "content": "Is it so?"}, *turns]
    messages.append({"role": "assistant", "content": said})
    names = {
        call["id"]: call["function"]["name"] for m in turns for call in m.get("tool_calls", [])
    }
    told = [(names.get(m.get("tool_call_id"), m["role"]), m.get("content")) for m in messages]
    t.note("Messages", "; ".join(f"{who}: {text!r}" for who, text in told if text))
    try:
        result = t.call(answer, messages)
    finally:
        del t.notes["Called"]
    assert isinstance(result, list), "Return a list of ids."
    assert result == sorted(invented), f"Expected {sorted(invented)}. {why}"


invented_citations = lab.exercise(
    "invented_citations",
    points=3,
    hints=[
        "Build a set of the ids that the model was shown by a search. The answer is what the last "
        "message cites, less that set.",
        'A tool message does not name its tool. Its `"tool_call_id"` matches the `"id"` of a call '
        'in an earlier message, and that call has `["function"]["name"]`.',
        "Go through the messages once. Remember the id of each `search_library` call, using "
        '`message.get("tool_calls", [])`, and read a result only if it answers one of those.',
    ],
)


@invented_citations.case
def finds_the_citation_that_no_search_returned(answer: Any, t: Trial) -> None:
    first, second, unused, made_up = t.words(4)
    turns = searched(t, first, unused) + searched(t, second)
    why = "An id counts as seen if any one of the searches returned it."
    expect_invented(answer, t, turns, [first, made_up, second], [made_up], why)


@invented_citations.case
def does_not_take_another_tools_word_for_it(answer: Any, t: Trial) -> None:
    """does not take another tool's word for it"""
    real, printed = t.words(2)
    turns = searched(t, real) + round_trip(t, "run_python", f"[{printed}]")
    why = f"[{printed}] came from `run_python`, which prints whatever the model tells it to."
    expect_invented(answer, t, turns, [real, printed], [printed], why)
