import polars as pl
import pytest
import xlsxwriter

from goodbot.errors import InputError
from goodbot.workflows.calibrate.surveys import read_ratings

CLEAN = "distance,rating\n0.5,1\n0.75,2\n1.25,3\n1.5,4\n2,5\n"
EXPECTED = [(0.5, 1), (0.75, 2), (1.25, 3), (1.5, 4), (2, 5)]
QUALTRICS = """StartDate,ResponseId,Q1,Q2
Start Date,Response ID,"How safe, at 0.5 m?","And at
2 m?"
"{""ImportId"":""startDate""}","{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"
2024-01-01,R_1,Very unsafe,Fine
2024-01-02,R_2,,Too cautious
"""


@pytest.fixture
def read(tmp_path):
    def read_(text, encoding="utf-8", columns=("distance", "rating"), scale=(1, 5), **options):
        (tmp_path / "ratings.csv").write_bytes(text.encode(encoding))
        return read_ratings(tmp_path / "ratings.csv", *columns, scale, **options)

    return read_


def pairs(found):
    return list(zip(found.values.tolist(), found.ratings.tolist(), strict=True))


def labelled(*labels):
    return "distance,rating\n" + "".join(
        f"{value},{label}\n" for (value, _), label in zip(EXPECTED, labels, strict=True)
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        ("Étude de sécurité;\n;\n" + CLEAN.replace(",", ";").replace(".", ","), "cp1252"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "utf-8"),
        (CLEAN.replace("\n", "\n\n,\n").replace("distance,rating", " Distance , RATING"), "utf-8"),
        (CLEAN.replace("0.75", '"0,75"').replace(",5", ",5.0"), "utf-8"),
        (CLEAN.replace("1.5,", "distance,rating\n1.5,"), "utf-8"),
        (CLEAN.replace(",", " m,").replace("distance m", "distance"), "utf-8"),
        (labelled("VERY UNSAFE", "unsafe", "Fine ", "Cautious", "Too cautious"), "utf-8"),
        (labelled("Very unsafe", "Somewhat unsafe", "Neither safe nor unsafe", "Safe", "Very safe"), "utf-8"),
        (labelled("1 - Awful", "2", "3 (fine)", "Good (4)", "5: too far"), "utf-8"),
    ],
)
def test_files_as_people_save_them(read, text, encoding):
    found = read(text, encoding)
    assert (pairs(found), found.notes) == (EXPECTED, [])


def test_a_falling_scale_mirrors_numbers_but_not_words(read):
    found = read(labelled("5", "4 - risky", "3", "cautious", "1"), scale=(5, 1))
    assert (pairs(found), found.scale) == (EXPECTED, (1, 5))


def test_a_qualtrics_workbook_in_another_language(tmp_path):
    rows = [["Anfangsdatum", "Antwort-ID", "Wie sicher?", "Und hier?"], ["2024-01-01", "R_1", "2", "4"]]
    pl.DataFrame(rows, ["StartDate", "ResponseId", "Q1", "Q2"], orient="row").write_excel(tmp_path / "export.xlsx")
    assert pairs(read_ratings(tmp_path / "export.xlsx", scale=(1, 5), clips={"Q1": 1, "Q2": 2})) == [(1, 2), (2, 4)]


def test_labels_of_ones_own(read):
    labels = ["Gefährlich", "knapp", "gut", "weit", "zu weit"]
    assert pairs(read(labelled(*map(str.upper, labels)), "cp1252", scale=None, labels=labels)) == EXPECTED


@pytest.mark.parametrize("names", [("Q1", "Q2"), ("How safe, at 0.5 m?", "And at 2 m?")])
def test_qualtrics_with_a_column_for_each_clip(read, names):
    found = read(QUALTRICS, columns=(None, None), clips=dict(zip(names, (0.5, 2), strict=True)))
    assert pairs(found) == [(0.5, 1), (2, 3), (2, 5)]
    assert found.raters[0] == found.raters[1] != found.raters[2]
    assert found.notes == ["Skipped 1 blank rating, in row 5."]


def test_a_workbook_with_a_title_and_another_sheet(tmp_path):
    path = tmp_path / "ratings.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Empty")
        book.add_worksheet("Notes").write(0, 0, "Nothing here")
        sheet = book.add_worksheet("Answers")
        for number, row in enumerate([["Study"], [], ["distance", "rating"], *EXPECTED[:4], [2, "too cautious"], [3]]):
            sheet.write_row(number + 2, 1, row)
    found = read_ratings(path, "distance", "rating", (1, 5))
    assert (pairs(found), found.notes) == (EXPECTED, ["Skipped 1 blank rating, in row 11."])


def test_two_sheets_with_the_columns_need_a_choice(tmp_path):
    path = tmp_path / "ratings.xlsx"
    with xlsxwriter.Workbook(path) as book:
        for name, rows in (("Pilot", EXPECTED[:2]), ("Main", EXPECTED)):
            pl.DataFrame(rows, ["distance", "rating"], orient="row").write_excel(book, name)
    with pytest.raises(InputError, match="--sheet"):
        read_ratings(path, "distance", "rating", (1, 5))
    assert pairs(read_ratings(path, "distance", "rating", (1, 5), sheet="Main")) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\n1,9\n", "Row 8, column 'rating': '9' is off the scale 1-5"),
        (CLEAN + "1,meh\n", "Row 7.*'meh'.*--labels"),
        (CLEAN + "Mean,3\n", "Row 7, column 'distance': 'Mean' is not a number"),
        ("distance,rating\n1.5 m,3\n90 cm,2\n", "Row 3.*'90 cm' is not a number of 'm'"),
        (CLEAN + "1e999,3\n", "Row 7.*not a number"),
        (CLEAN + ",3\n", "Row 7 has a rating but no 'distance'"),
        (CLEAN + "1,5,3\n", "Row 7 has 3 cells"),
        (CLEAN + '1,"3\n2,4\n', "Row 7 has a quotation mark"),
        ('distance,rating\n"1,250",3\n900,2\n', "Row 2.*could be 1250 or 1.25.*--decimal"),
        ("distance;rating\n1.250;3\n900;2\n", "Row 2.*could be 1.25 or 1250"),
        (labelled("very unsafe", "unsafe", "slightly unsafe", "fine", "safe"), "Row 2.*more than one point"),
        (CLEAN.replace("rating", "score"), "no column 'rating'.*'score'"),
        (CLEAN.replace("rating", "rating,Rating"), "2 columns are called"),
        ("distance,rating\n", "no rating under"),
        ("", "empty"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_row(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_other_cells_or_an_option_settle_a_separator(read):
    assert read('distance,rating\n"1,250",3\n"0,5",2\n').values.tolist() == [1.25, 0.5]
    assert read('distance,rating\n"1,250",3\n0.5,2\n').values.tolist() == [1250, 0.5]
    assert read("distance;rating\n1.250;3\n", decimal=",").values.tolist() == [1250]


def test_a_stray_value_is_used_and_reported_but_does_not_stretch_the_range(read):
    found = read(CLEAN + CLEAN * 5 + "999,5\n")
    assert found.notes == ["Used values far from the rest, in row 37. Check them for slips."]
    calibration = found.calibration("higher")
    assert (calibration.ratings, calibration.low, calibration.high) == (31, 0.5, 2)


def test_every_row_is_accounted_for(read):
    found = read("Participant ID,robot,distance,rating\na,x,1,2\nA ,x,2,NA\nb,y,1,3\n,x,2,4\n", only={"robot": "x"})
    assert (pairs(found), found.raters) == ([(1, 2), (2, 4)], ["a", None])
    assert found.notes == [
        "Left out 1 row whose 'robot' is not 'x'.",
        "Took the column 'Participant ID' as the rater.",
        "Skipped 1 blank rating, in row 3.",
    ]


def test_answers_that_equal_a_header_of_numbers_are_kept(read):
    found = read("1,2\n1,3\n1,2\n", columns=(None, None), clips={"1": 1, "2": 2})
    assert pairs(found) == [(1, 1), (2, 3), (1, 1), (2, 2)]


def test_a_row_of_averages_is_not_taken_for_a_rater(read):
    wide = {"columns": (None, None), "clips": {"near": 1, "far": 2}}
    answers = "who,near,far\n" + "Max,1,4\nana,2,5\n" * 3
    with pytest.raises(InputError, match="Row 9 looks like a summary, 'Average'"):
        read(answers + "\nAverage,1.5,4.5\n", **wide)
    assert read(answers + ",1.5,4.5\n", **wide).notes == [
        "Used ratings that are not whole, in row 8. Delete any averages."
    ]
    assert len(read("speed,distance,rating\nslow,1,3\naverage,1,2\naverage,2,4\n").values) == 3


@pytest.mark.parametrize(("column", "mark"), [("Status", "Survey Preview"), ("DistributionChannel", "preview")])
def test_qualtrics_previews_are_left_out_and_reported(read, column, mark):
    text = f"{column},distance,rating\n{mark},2,1\nreal,1,3\n"
    assert (pairs(read(text)), read(text).notes) == ([(1, 3)], ["Left out previews, tests and spam, in row 2."])
    assert pairs(read(text, only={column: mark})) == [(2, 1)]


@pytest.mark.parametrize(("scale", "doubted"), [((1, 5), False), ((5, 1), False), ((1, 7), True), ((0, 5), True)])
def test_a_scale_that_the_ratings_do_not_fill_is_questioned(read, scale, doubted):
    assert any("--scale" in note for note in read(CLEAN * 6, scale=scale).notes) == doubted
