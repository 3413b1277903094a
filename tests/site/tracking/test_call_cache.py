import random
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import pytest

from predictive.site.tracking.call_cache import CallCache


@dataclass(frozen=True)
class Above:
    bound: float


@dataclass(frozen=True)
class Below:
    bound: float


class Subject:
    def __init__(self, **changes):
        self.titles, self.tags, self.region = {"a": "Tides", "b": "Waves"}, {"sea"}, Above(1)
        self.options, self.root = {}, Path()
        vars(self).update(changes)

    def get_title(self, key, *, is_upper=False):
        return self.titles[key].upper() if is_upper else self.titles[key]

    def join_titles(self, keys):
        return " ".join(self.titles[key] for key in keys)


def read_title(subject):
    return subject.titles["a"]


def read_title_by_keyword(subject):
    return subject.get_title("a", is_upper=True)


def read_titles_by_list(subject):
    return subject.join_titles(["a"])


def read_default(subject):
    return subject.titles.get("c", "none")


def read_all_titles(subject):
    return sorted(subject.titles.values())


def read_keys(subject):
    return list(subject.titles)


def read_tag(subject):
    return "sky" in subject.tags


def read_region(subject):
    return repr(subject.region)


def read_presence(subject):
    return subject.options is None


def read_missing_key(subject):
    try:
        return subject.titles["c"]
    except KeyError:
        return "none"


def read_path(subject):
    return subject.root.exists()


def read_through_cache(subject):
    return cache(read_title)(subject)


def read_without_proxy(subject):
    return dict.copy(subject.titles)


def is_reused(tmp_path, function, subject, version="1"):
    """Trace `function` on the default subject, and return True if `subject` need not repeat it."""
    calls = CallCache(original := Subject(), tmp_path / "calls", "1")
    call = partial(function, original)
    result, record_result = calls.trace_call(call, calls.hash_call(call))
    assert result == function(original)
    record_result("digest")
    calls.save()
    calls = CallCache(subject, tmp_path / "calls", version)
    digest = calls.hash_call(partial(function, subject))
    return bool(digest) and calls.reuse_result(digest) == "digest"


@pytest.mark.parametrize(
    ("function", "changes"),
    [
        (read_title, {"titles": {"a": "Winds"}}),
        (read_title, {"titles": {}}),
        (read_title_by_keyword, {"titles": {"a": "Winds"}}),
        (read_titles_by_list, {"titles": {"a": "Winds"}}),
        (read_default, {"titles": {"c": None}}),
        (read_all_titles, {"titles": {"a": "Tides", "b": "Winds"}}),
        (read_keys, {"titles": {"b": "Waves", "a": "Tides"}}),
        (read_tag, {"tags": {"sky"}}),
        (read_region, {"region": Below(1)}),
        (read_region, {"region": Above(1.0)}),
        (read_presence, {"options": None}),
        (read_missing_key, {"titles": {"c": "Winds"}}),
    ],
)
def test_reuse_result_is_none_only_after_read_value_changes(tmp_path, function, changes):
    assert is_reused(tmp_path, function, Subject())
    assert not is_reused(tmp_path, function, Subject(**changes))


@pytest.mark.parametrize("function", [read_title, read_titles_by_list, read_default, read_tag])
def test_reuse_result_disregards_values_that_were_not_read(tmp_path, function):
    subject = Subject(titles={"a": "Tides", "d": "Dunes"}, tags=set(), region=None)
    assert is_reused(tmp_path, function, subject)


@pytest.mark.parametrize(
    "function", [read_path, read_through_cache, read_without_proxy, lambda subject: 1]
)
def test_reuse_result_is_none_if_reads_cannot_be_recorded(tmp_path, function):
    assert not is_reused(tmp_path, function, Subject())


def test_reuse_result_is_none_for_other_version(tmp_path):
    assert not is_reused(tmp_path, read_title, Subject(), version="2")


def read_title_by_key(subject, key):
    return subject.titles[key]


def test_save_keeps_records_valid_over_many_runs(tmp_path):
    rng, titles, previous_titles = random.Random(0), dict.fromkeys("abcdef", "0"), {}
    for _ in range(50):
        titles = titles | {rng.choice("abcdef"): str(rng.randrange(3))}
        calls = CallCache(subject := Subject(titles=titles), tmp_path / "calls", "1")
        keys = rng.sample(sorted(titles), rng.randrange(1, 7))
        for key in keys:
            digest = calls.hash_call(call := partial(read_title_by_key, subject, key))
            expected = titles[key] if previous_titles.get(key) == titles[key] else None
            assert calls.reuse_result(digest) == expected
            if expected is None:
                result, record_result = calls.trace_call(call, digest)
                record_result(result)
        if rng.random() < 0.5:  # as from a worker process
            calls.add_records(calls.take_records())
        calls.save()
        previous_titles = {key: titles[key] for key in keys}
