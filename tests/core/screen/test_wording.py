import pytest

from skilllab.core.screen.wording import is_rewording


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Save", "Save changes"),
        ("Email", "E-mail address"),
        ("Send message", "Send"),
        ("Sign in", "Log in"),
        ("Cart (2)", "Cart (14)"),
        ("Delete draft", "Delete this draft"),
    ],
)
def test_a_word_more_or_less_keeps_the_meaning(old, new):
    assert is_rewording(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Delete draft", "Delete all"),
        ("Delete", "Delete account"),
        ("Archive", "Archive all"),
        ("Save", "Don't save"),
        ("Save", "Save as template"),
        ("Publish", "Unpublish"),
        ("Password", "Confirm password"),
        ("Room", "Room 12"),
        ("Pay", "Pay later"),
    ],
)
def test_a_look_alike_is_no_rewording(old, new):
    assert not is_rewording(old, new)


def test_what_destroys_may_name_only_what_the_page_is_about():
    assert is_rewording("Delete", "Delete invoice", topic={"invoices"})


def test_data_is_not_reworded():
    assert not is_rewording("Oak Row", "Oak Row East", strict=True)
