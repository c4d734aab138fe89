"""Whole messages, on the default model with default settings."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from fewshot_tui import Classifier

SHOP = {
    "track": ["where is my order", "has my package shipped", "my parcel has not arrived", "track my delivery"],
    "cancel": ["cancel my order", "stop the order", "call off my purchase", "I want to cancel"],
    "address": ["change my address", "I have moved house", "send it to a new address"],
    "login": ["I forgot my password", "I can't log in", "reset my password"],
    "food": ["order fish and chips", "I'd like a burger", "one pizza please"],
    "agent": ["get me an agent", "I want to talk to a person", "human please"],
    "greet": ["hi", "hello", "good morning"],
    "thanks": ["thanks", "thank you", "much appreciated"],
}
LETTER = (
    "Good morning,\n\nI hope you are well. We were away at my sister's for a fortnight, and it rained throughout. {} "
    "Sorry for the long note.\n\nKind regards\nJo Example\nHead of Deliveries\n\n"
    "On Mon, 4 Jan 2027 at 09:00, Shop <shop@example.com> wrote:\n> Do you want to cancel your order?"
)


@pytest.fixture(scope="module")
def shop():
    return Classifier.from_examples(SHOP)


def answer(bot, text):
    prediction = bot.predict(text)
    return prediction.intent if prediction.verdict == "answer" else None


def test_the_request_in_a_letter_decides_it(shop):
    prediction = shop.predict(LETTER.format("Could you change my delivery address?"))
    assert (prediction.verdict, prediction.intent) == ("answer", "address")
    assert prediction.passage == "Could you change my delivery address?"
    assert [request.intent for request in prediction.requests] == ["address"]
    assert shop.predict(LETTER.format("Could you recommend a novel?")).intent is None


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("hello, agent please", "agent"),
        ("hi there where is my parcel thanks", "track"),
        ("hello, who painted the Mona Lisa", None),
        ("hello there!", "greet"),
        ("ok, thanks a lot", "thanks"),
        ("> where is my parcel", "track"),
    ],
)
def test_small_talk_yields_to_a_request_and_is_answered_alone(shop, text, intent):
    assert answer(shop, text) == intent


def test_several_requests_are_listed_in_order_and_a_dish_is_one(shop):
    both = shop.predict("where is my order and can I change the address")
    assert [request[::2] for request in both.requests] == [
        ("track", "where is my order"),
        ("address", "can I change the address"),
    ]
    assert both.verdict == "answer" and both.at(1.0).requests == ()
    assert len(shop.predict("The package shipped quickly, but how do I reset my password?").requests) == 1
    assert [request.intent for request in shop.predict("can I get fish and chips").requests] == ["food"]


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("I don't want to cancel my order", "cancel"),
        ("do not cancel my order", "cancel"),
        ("no need to get me an agent", "agent"),
        ("I have not forgotten my password", "login"),
        ("cancel my order. no wait, don't", "cancel"),
        ("I was going to cancel my order but let it be", "cancel"),
        ("I won't cancel my order", "cancel"),
        ("URGENT: kindly do **not** cancel my order", "cancel"),
        ("Do not, under any circumstances, cancel my order", "cancel"),
        ("can you not cancel my order", "cancel"),
        ("I haven't moved house", "address"),
        (LETTER.format("Please do not cancel my order."), "cancel"),
    ],
)
def test_a_refusal_is_not_acted_on(shop, text, refused):
    prediction = shop.predict(text)
    assert (prediction.intent, prediction.requests) == (None, ())
    assert refused in prediction.refused and refused not in prediction.options


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("I cannot sign in", "login"),
        ("do you not have a person I can talk to", "agent"),
        ("my parcel never arrives", "track"),
        ("I don't want to cancel, I only want to know where the parcel is", "track"),
        ("I was going to ask where my parcel is", "track"),
        ("I don't know why I lost my password", "login"),
        ("I don't want this order any more", "cancel"),
        ("my package still hasn't come", "track"),
        ("I don't know how to change my address", "address"),
        ("don't cancel my order, just change the address", "address"),
    ],
)
def test_negative_words_still_make_requests(shop, text, intent):
    assert answer(shop, text) == intent


def test_what_may_be_a_refusal_or_a_request_is_asked_about():
    bot = Classifier.from_examples({**SHOP, "cover": ["reduce my cover", "cancel some cover", "drop the extras"]})
    doubtful = [bot.predict(text) for text in ("no need to lower my cover", "I have no wish to reduce my cover")]
    assert all(each.intent is None and not each.requests for each in doubtful)
    agent = [*SHOP["agent"], "I don't want to chat with a bot"]
    prediction = Classifier.from_examples({**SHOP, "agent": agent}).predict("I don't want to chat with a human")
    assert (prediction.verdict, prediction.options[0], prediction.may_refuse) == ("ask", "agent", "agent")


def test_an_intent_of_refusals_gets_them():
    keep = ["don't cancel my order", "I do not want to cancel", "keep my order"]
    assert answer(Classifier.from_examples({**SHOP, "keep": keep}), "please do not cancel the order") == "keep"


def test_reviews_are_judged_whole():
    reviews = {
        "good": ["Loved it. The sound is rich and the battery lasted all week.", "A superb little thing, well made."],
        "bad": ["Dreadful. It fell apart after two days and the sound was tinny.", "A waste of money, badly made."],
    }
    text = "The box was lovely. But it broke at once and sounded awful. " * 30
    prediction = Classifier.from_examples(reviews).predict(text)
    assert (prediction.best, prediction.passage, prediction.notes) == ("bad", text, ())


def test_what_cannot_be_known_is_not_answered():
    replies = Classifier.from_examples({"yes": ["yes", "sure", "I think so"], "no": ["no", "nope", "I think not"]})
    assert [answer(replies, text) for text in ("maybe", "I guess so", "yes please")] == [None, None, "yes"]
    manuals = Classifier.from_examples(
        {model: [f"{model} manual", f"guide for the {model}"] for model in ("K200", "K300")}
    )
    assert [answer(manuals, f"I need the {model} manual") for model in ("k-300", "K900")] == ["K300", None]


def test_a_quoted_command_is_not_obeyed():
    unlock = {"unlock": ["unlock the door", "open the front door"], "greet": ["hi"]}
    text = "remind me to unlock the door"
    assert answer(Classifier.from_examples(unlock), text) is None
    assert (
        answer(Classifier.from_examples({**unlock, "remind": ["remind me to eat", "set a reminder"]}), text) == "remind"
    )


def test_a_slot_in_an_example_stands_for_its_values():
    bot = Classifier.from_examples({**SHOP, "email": ["{email}", "it is {email}"]})
    assert answer(bot, "cancel.order@example.org") == "email"


def test_descriptions_policies_and_own_thresholds_need_no_file():
    tools = {"weather": "Get the forecast for a place", "unlock": "Unlock the front door"}
    assert Classifier.from_examples(descriptions=tools).predict("will it rain in Oslo").best == "weather"
    strict = Classifier.from_examples(descriptions=tools, intent_thresholds={"unlock": 1}).predict("unlock my door")
    assert (strict.verdict, strict.intent, strict.options, strict.threshold) == ("ask", None, ("unlock",), 1)
    always = Classifier.from_examples(descriptions=tools, out_of_domain=["tax"], policy="always_answer")
    assert [each.verdict for each in always.predict_many(["qwpzk", "tax", " "])] == ["answer", "reject", "reject"]
    with pytest.raises(InputError, match="no intent"):
        Classifier.from_examples(descriptions=tools, intent_thresholds={"lock": 0.9})


PIECES = ["hi", "thanks", "don't ", "not ", "cancel my order", " and ", "also ", ", ", ". ", "?", "\n", "> ", "no"]
PIECES += ["remind me to ", "where is it", "On 1 May Jo wrote:", "Regards", "-- ", "，", "我不要", "\u200b", "İ", " "]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_message_gets_a_consistent_prediction(tiny_model, text):
    bot = Classifier.from_examples(SHOP, model=tiny_model)
    alone, (_, batched) = bot.predict(text), bot.predict_many(["hi, stop it and don't move", text])
    assert 0 <= alone.score <= 1 and batched.score == pytest.approx(alone.score, abs=1e-4)
    assert all(part in text for part in (alone.passage, *(request.text for request in alone.requests)))
    assert (alone.intent is None) == (not alone.requests)
    assert alone.intent is None or alone.intent in [request.intent for request in alone.requests]
    assert alone.intent not in alone.refused


@pytest.mark.parametrize("typed", ["dnot", "do'nt", "dont", "don’t"])
def test_a_mistyped_refusal_is_not_answered(shop, typed):
    fields = shop.predict(f"I {typed} want to cancel my order").to_dict()
    assert fields["intent"] is None and "cancel" in fields.get("refused", [fields.get("may_refuse")])


def test_a_router_of_descriptions_finds_both_of_two_commands():
    tools = {"lights": "Switch a lamp on or off", "lock_door": "Lock a door", "music": "Play a song"}
    found = Classifier.from_examples(descriptions=tools).predict("switch off the lamp and lock the front door")
    assert [request.intent for request in found.requests] == ["lights", "lock_door"]
