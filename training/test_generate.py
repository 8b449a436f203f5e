"""Run with `python3 -m unittest` in this folder. It needs no package."""

import itertools
import unittest

from generate import conversations, training_set
from held_out import held_out_wordings, is_held_out

SAMPLE = 3000


class Generator(unittest.TestCase):
    def test_a_held_out_phrasing_is_known_under_other_arguments_and_courtesies(self) -> None:
        self.assertTrue(all(map(is_held_out, held_out_wordings())))
        self.assertTrue(is_held_out("Please put {file} on my screen."))
        self.assertTrue(is_held_out("{file}をちょっと画面に出してください"))
        self.assertFalse(is_held_out("read {file}"))

    def test_the_templates_can_make_held_out_phrasings_and_training_gets_none(self) -> None:
        def leaks(wordings: list[str]) -> bool:
            return any(map(is_held_out, wordings))

        self.assertTrue(any(leaks(wordings) for _, wordings in itertools.islice(conversations(1), SAMPLE)))
        self.assertFalse(any(leaks(wordings) for _, wordings in training_set(1, SAMPLE)))

    def test_the_seed_decides_the_conversations(self) -> None:
        self.assertEqual(list(training_set(1, 50)), list(training_set(1, 50)))
        self.assertNotEqual(list(training_set(1, 50)), list(training_set(2, 50)))

    def test_what_the_grammar_makes_the_starter_copy_is_in_the_request(self) -> None:
        for conversation, _ in training_set(1, SAMPLE):
            for turn in conversation["transcript"]["turns"]:
                for step, name in itertools.product(turn["steps"], ["pattern", "content", "old", "new"]):
                    self.assertIn(step["call"]["arguments"].get(name, ""), turn["request"])
