import pytest

from engine.classifier.reading.passages import sentences
from engine.classifier.reading.threads import own_words


@pytest.mark.parametrize(
    "rest",
    [
        "\n\nOn Tue, 5 Jan 2027 at 10:02, Shop <shop@example.com> wrote:\n> Cancel it.\n> Thanks",
        "\r\n\r\nOn 5 Jan 2027, at 10:02, Shop\r\n<shop@example.com> wrote:\r\n\r\nCancel it.",
        "\n\nAm 05.01.2027 um 10:02 schrieb Laden <laden@example.com>:\n> Stornieren.",
        "\n\n-----Original Message-----\nCancel it.",
        "\n\nFrom: Shop\nSent: Monday\nSubject: RE: order\n\nCancel it.",
        " On 5 Jan 2027, Shop wrote: > Cancel it.",
        "\n\nBest regards,\nJo Example\nReturns Department\n555 0100\n\nSent from my phone",
        "\n\nBest,\nJo\n\nThis email is confidential. To cancel your subscription click here.",
        "\n\nJo Example\nPersonal Trainer | Coach",
        "\n\nShop Support wrote:\nCancel it.",
        "\n-- \nJo | Billing",
    ],
)
def test_threads_and_signatures_are_blanked_in_place(rest):
    assert own_words("Where is it?" + rest).rstrip() == "Where is it?"
    assert len(own_words("Where is it?" + rest)) == len("Where is it?" + rest)


@pytest.mark.parametrize(
    "text",
    [
        "On 5 Jan 2027, Shop wrote:\n> Shall we send it?\n\nKEEP",
        "Got it\nthanks\nand where is my KEEP order",
        "Hello\n\nRegards\nJo\n\nP.S. KEEP",
        "Thanks\nKEEP",
        "> KEEP",
        "Hi there,\nThanks!\nI'd like to KEEP it.\nJo",
        "Hello again,\n\nThanks.\n\nAlso, please KEEP it.\n\nJo",
        "Subject: hello\nFrom: jo@example.com\nTo: shop@example.com\nDate: 3 May\n\nKEEP",
        "FYI, see below\n\nFrom: jo@example.com\nTo: shop@example.com\nSubject: bill\n\nKEEP",
        "FW: error\nSee below.\n\n-----Original Message-----\nFrom: jo@example.com\nTo: it\nSubject: error\n\nKEEP",
        "Hello,\nFrom: 1 June\nTo: 30 August\nDate: today\nKEEP",
    ],
)
def test_what_the_sender_wrote_is_kept(text):
    assert "KEEP" in own_words(text)


def test_sentences_end_at_neither_abbreviations_nor_wrapped_lines():
    wrapped = "I wrote to Dr. Example about order no. 5 some time ago, e.g. in May, and\nheard nothing."
    text = f"{wrapped} It cost 3.50! Why?\nJo"
    assert [text[slice(*span)] for span in sentences(text)] == [wrapped, "It cost 3.50!", "Why?", "Jo"]
