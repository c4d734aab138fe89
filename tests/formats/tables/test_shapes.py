import pytest

from engine.errors import InputError
from engine.formats.merging import merge
from engine.project.project import Project

BOT = {
    "greet": ["hello there", "hi", "good morning"],
    "track_order": ["where is my parcel", "has it shipped", "track it"],
    "refund": ["I want my money back", "refund me", "can I return this"],
}


def lines(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


BY_COLUMN = lines([BOT, *zip(*BOT.values(), strict=True)])
BY_ROW = lines([name, *texts] for name, texts in BOT.items())


def packed(header, mark):
    return header + "\n" + lines([name, f'"{mark.join(texts)}"'] for name, texts in BOT.items())


SHAPES = {
    "a column each": BY_COLUMN,
    "a column each, under a title": "Our intents;;\n\n" + BY_COLUMN.replace(",", ";"),
    "numbered columns": "Intent,Example 1,Example 2,Example 3\n" + BY_ROW,
    "variations": "Topic,Question,Variation 1,Variation 2\n" + BY_ROW,
    "one name thrice": "intent,example,example,example\n" + BY_ROW,
    "unnamed columns": "intent,examples,,\n" + BY_ROW,
    "a row each, no header": BY_ROW,
    "semicolons": packed("intent,text", ";"),
    "semicolons and spaces": packed("intent,text", "; "),
    "bars": packed("name,questions", " | "),
    "line breaks": packed("intent,examples", "\n- "),
}


@pytest.fixture
def intents(read):
    def imported(content, **options):
        return merge(Project(), [read(content, "bot.csv", **options)]).project.intents

    return imported


def examples(intents):
    return {intent.name: list(intent.examples) for intent in intents}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_same_intents(intents, shape):
    assert examples(intents(SHAPES[shape])) == BOT


def test_columns_may_be_of_different_lengths(intents):
    assert examples(intents(BY_COLUMN + ",is it on its way\n"))["track_order"][-1] == "is it on its way"


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        (BY_COLUMN.replace("track_order", "question", 1), "--layout columns", {"layout": "columns"}),
        (packed("intent,examples", ", "), "--split ','", {"split": ","}),
        (packed("intent,text", "\n"), "--split newline", {"split": "newline"}),
        ("intent,examples\n" + BY_ROW, "more cells", {"layout": "rows"}),
    ],
)
def test_a_doubtful_shape_is_a_question(intents, content, message, options):
    with pytest.raises(InputError, match=message):
        intents(content)
    assert list(examples(intents(content, **options)).values()) == list(BOT.values())


def test_a_semicolon_in_a_sentence_parts_nothing(rows, read):
    assert rows("text,intent\nit broke; refund me,refund\nhi,greet\n")[0] == ("it broke; refund me", "refund")
    assert rows("text,intent\na;b;c,x\n", split="none") == [("a;b;c", "x")]
    assert "Line 2 may hold several" in read("text,intent\nhello;hi;hey,greet\nyo,greet\nhowdy,greet\n").notes[0]


def test_one_letter_for_each_intent_is_not_a_list(rows):
    assert len(rows('text,intent\n"Hi,\nrefund me\nSam",refund\n"Hi,\nwhere is it\nAl",track\n')) == 2


def test_pairs_of_sentences_are_not_taken_for_examples(rows):
    with pytest.raises(InputError, match="--text-column"):
        rows("sentence1,sentence2,label\na b,c d,same\ne f,g h,same\n")


def test_a_faq_has_an_intent_for_each_answer_named_after_its_first_question(intents):
    content = "ID,Question,Answer\n1,When do you open?,We open at nine.\n2,Is there parking?,Yes behind the hall.\n"
    assert examples(intents(content + "3,Opening hours,We open at nine.\n")) == {
        "When do you open?": ["When do you open?", "Opening hours"],
        "Is there parking?": ["Is there parking?"],
    }


def test_a_faq_with_categories_is_labelled_by_them_unless_the_user_says_otherwise(intents):
    content = "Category,Question,Answer\nvisit,When do you open?,At nine.\nvisit,Is there parking?,Yes.\n"
    assert list(examples(intents(content))) == ["visit"]
    assert list(examples(intents(content, layout="faq"))) == ["When do you open?", "Is there parking?"]


def test_short_answers_that_recur_are_labels(rows):
    assert rows("question,answer\nis it far,yes\nis it late,no\nis it new,yes\n")[0] == ("is it far", "yes")


@pytest.mark.parametrize("header", ["name,description", "Tool,Description", "intent,description"])
def test_names_and_descriptions_make_intents_without_examples(intents, header):
    found = intents(f'{header}\nweb_search,"Search the web, and the news"\nrun_code,Run a program\n')
    assert [(i.name, i.examples, i.description) for i in found] == [
        ("web_search", (), "Search the web, and the news"),
        ("run_code", (), "Run a program"),
    ]


def test_a_description_beside_examples_is_the_intents_only_if_its_rows_agree(read, rows):
    assert read("text,label,description\nhi,greet,Says hello\nyo,greet,\n").intents == {"greet": "Says hello"}
    assert read('{"text": "hi", "label": "greet", "description": "Says hello"}').intents == {"greet": "Says hello"}
    assert read("text,label,description\nhi,greet,short\nyo,greet,slang\n").intents == {}
    assert rows("description,category\nit broke,bug\nit crashed,bug\n") == [("it broke", "bug"), ("it crashed", "bug")]


def test_the_shared_shapes_give_three_intents_of_five_examples(shared, read):
    folder = shared / "formats/shapes"
    for path in (*folder.glob("packed-*"), *folder.glob("row-per-intent*"), folder / "wide-3.csv"):
        project = merge(Project(), [read(path.read_bytes(), path.name)]).project
        assert [len(intent.examples) for intent in project.intents] == [5, 5, 5], path.name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tools.csv", "Tool,Purpose\nweather,Get the forecast\nmail,Send a mail\n"),
        ("tools.csv", "Intent,What it does\nweather,Get the forecast\nmail,Send a mail\n"),
        ("tools.json", {"weather": "Get the forecast", "mail": "Send a mail"}),
        ("tools.yaml", "weather: Get the forecast\nmail: Send a mail\n"),
    ],
)
def test_names_beside_what_they_do_are_described_intents(read, name, content):
    found = read(content, name)
    assert found.intents == {"weather": "Get the forecast", "mail": "Send a mail"} and not found.entries


def test_texts_mapped_to_labels_are_not_taken_for_descriptions(read):
    with pytest.raises(InputError, match="not known"):
        read({"hi there": "greet", "hello": "say hello"}, "data.json")
