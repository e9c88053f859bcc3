from datetime import date

import pytest

from daybook.search import dates

pytestmark = pytest.mark.quick

TODAY = date(2026, 3, 25)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("yesterday", "2026-03-24", "2026-03-24"),
        ("last week", "2026-03-16", "2026-03-22"),
        ("on Tuesday", "2026-03-24", "2026-03-24"),
        ("on Wednesday", "2026-03-18", "2026-03-18"),
        ("in January", "2026-01-01", "2026-01-31"),
        ("in December", "2025-12-01", "2025-12-31"),
        ("3 Feb", "2026-02-03", "2026-02-03"),
        ("May 8th, 2023", "2023-05-08", "2023-05-08"),
        ("2026-02-03", "2026-02-03", "2026-02-03"),
        ("last month", "2026-02-01", "2026-02-28"),
        ("three days ago", "2026-03-22", "2026-03-22"),
        ("the past 2 weeks", "2026-03-11", "2026-03-25"),
        ("since Monday", "2026-03-23", "2026-03-25"),
        ("Tuesday of last week", "2026-03-17", "2026-03-17"),
        ("the day before yesterday", "2026-03-23", "2026-03-23"),
        ("last weekend", "2026-03-21", "2026-03-22"),
        ("late February", "2026-02-19", "2026-02-28"),
        ("two weeks ago", "2026-03-07", "2026-03-15"),
        ("a few days ago", "2026-03-20", "2026-03-24"),
        ("in 2024", "2024-01-01", "2024-12-31"),
        ("前天", "2026-03-23", "2026-03-23"),
        ("十二天前", "2026-03-13", "2026-03-13"),
        ("上上周日", "2026-03-15", "2026-03-15"),
        ("上周", "2026-03-16", "2026-03-22"),
        ("2月3日", "2026-02-03", "2026-02-03"),
    ],
)
def test_a_time_is_understood_and_taken_out(text, first, last):
    period, rest = dates.find(f"cache bug {text}", TODAY)
    assert (str(period.first), str(period.last)) == (first, last)
    assert rest.split()[2:] in ([], ["on"], ["the"])


@pytest.mark.parametrize(
    "text", ["may we retry", "march through the list", "2026-02-31", "port 2026", "the decimal 3"]
)
def test_other_words_are_no_time(text):
    assert dates.find(text, TODAY) == (None, text)


def test_last_month_in_january_is_in_the_year_before():
    period, _ = dates.find("last month", date(2026, 1, 15))
    assert period == (date(2025, 12, 1), date(2025, 12, 31))


@pytest.mark.parametrize(
    ("text", "first"),
    [("2026-03-20T14:30:05Z", "2026-03-20"), ("February", "2026-02-01"), ("2025", "2025-01-01")],
)
def test_a_flag_takes_a_timestamp_or_a_bare_month_or_year(text, first):
    assert str(dates.parse(text, TODAY).first) == first


@pytest.mark.parametrize(
    ("query", "entry", "day"),
    [
        ("Python 3 may break imports", "Python 3 may break the old imports.", "2026-05-03"),
        ("Black Friday discount", "The Black Friday discount is 20%.", "2026-05-08"),
    ],
)
def test_a_date_that_is_part_of_a_stored_name_is_no_date(project, query, entry, day):
    project.day("2026-01-05", entry)
    project.day(day, "Python imports break on a black discount page.")
    assert entry in project.memory.search(query, now="2026-05-11", mode="keyword")[0].content
    dated = project.memory.search("discount page on Friday", now="2026-05-11", mode="keyword")
    assert dated[0].date == day
