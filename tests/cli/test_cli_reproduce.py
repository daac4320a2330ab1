"""The reproduce command."""

import pytest


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("reproduce", "settings.ini"),
    ],
)
def test_a_mistake_is_one_message_before_any_training(refused, command, words):
    refused(command, words)
