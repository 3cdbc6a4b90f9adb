"""The guard looks only where this says that something changed, so it must miss nothing."""

import sysconfig

import pytest

from looplab.grading.running import changes

WAYS = {
    "assigned": "name = 2",
    "added": "other = 1",
    "outgrown": "globals().update(dict.fromkeys(map(str, range(99999))))",
    "renamed": "other = name; del name",
    "deleted": "del name",
    "updated": "globals().update(name=2)",
    "popped": "globals().popitem()",
    "cleared": "globals().clear()",
    "assigned by a hot function": "def f(n):\n    global name\n    name = n\n"
    "for n in range(100): f(n)",
}


@pytest.fixture(params=[None, 1, 2], ids=["this Python's", "type there", "length there"])
def layout(request, monkeypatch):
    if request.param:  # word 1 is an object's type, which never changes
        monkeypatch.setattr(changes, "DICT_TABLE", request.param)
        monkeypatch.setattr(changes, "FUNCTION_CODE", 1)


@pytest.mark.parametrize("way", WAYS)
def test_every_change_to_a_dict_is_seen(way, layout):
    dicts = [{"__builtins__": __builtins__, "name": 1} for _ in range(5)]
    suspects = changes.watch_dicts(dicts)
    exec(WAYS[way], dicts[3])
    assert 3 in list(suspects())


def test_new_code_in_a_function_is_seen(layout):
    functions = [lambda: 0, lambda: 1, lambda: 2]
    suspects = changes.watch_code(functions)
    functions[1].__code__ = functions[2].__code__
    assert 1 in list(suspects())


@pytest.mark.skipif(sysconfig.get_config_var("Py_GIL_DISABLED"), reason="it has another layout")
def test_a_dict_that_was_only_read_is_not_suspected():
    """Otherwise a new Python would make grading slower, and nothing would say so."""
    dicts = [{"__builtins__": __builtins__, "name": 1} for _ in range(5)] + [{}]
    suspects = changes.watch_dicts(dicts)
    exec("[(lambda: name)() for _ in range(999)]", dicts[0])
    dicts[3]["name"] = 2
    assert list(suspects()) == [3]
