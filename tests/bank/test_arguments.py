"""Arguments that could be read in more than one way."""

import pandas as pd
import pytest

import ogive


def test_score_array_refuses_labels_in_another_order():
    data = ogive.dual.simulate(5, 4, seed=1)
    turned = data.responses.iloc[:, ::-1]
    for answers in (turned, turned.iloc[0]):
        with pytest.raises(ogive.InputError, match="in the order 'I4', 'I3'"):
            data.bank.score_array(answers)


def test_a_group_is_named_as_it_was_in_the_fit():
    answers = ogive.sdt.simulate(200, 6).responses
    bank = ogive.fit_sdt(answers, 4, groups=[1.0, 2.0] * 100).bank
    pd.testing.assert_frame_equal(
        bank.score(answers, estimator="eap", group=2.0),
        bank.score(answers, estimator="eap", group="2"),
    )
    with pytest.raises(ogive.InputError, match="one value for the whole table"):
        bank.score(answers, estimator="eap", group=[1, 2] * 100)


@pytest.mark.parametrize("column", ["loading", "m", "tau"])
def test_from_table_lists_the_familys_parameters(column):
    with pytest.raises(ogive.InputError, match=r"takes no 'spread'\. Its parameters are"):
        ogive.Bank.from_table({"item": ["a"], column: [1]}, spread=1)
