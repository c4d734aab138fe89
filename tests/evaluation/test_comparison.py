from benchmarks.comparison_tables import PRODUCT, losses, table

RESULTS = {
    PRODUCT: {"a": {"accuracy": 0.9, "eer": 0.2}, "b": {"accuracy": 0.7, "eer": None}},
    "setfit": {"a": {"accuracy": 0.8, "eer": 0.1}, "b": {"accuracy": 0.75, "eer": None}},
    "luis": {"a": {"accuracy": 0.9, "eer": 0.3}},
}


def test_every_loss_is_listed_and_no_tie():
    assert losses(RESULTS, ["a", "b"]).splitlines() == [
        "- b, accuracy 70.0: behind SetFit 75.0.",
        "- a, EER 20.0: behind SetFit 10.0.",
    ]


def test_a_mean_over_fewer_tasks_is_left_blank_and_the_best_is_bold():
    lines = table(RESULTS, {name: name for name in RESULTS}, [("Mean", "accuracy", ["a", "b"])]).splitlines()
    assert lines[2:] == [f"| {PRODUCT} | **80.0** |", "| setfit | 77.5 |", "| luis |  |"]
