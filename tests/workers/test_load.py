from sitefold.workers.load import OwnLoad


def test_the_load_is_light_only_after_a_whole_window_of_little_work():
    load = OwnLoad()
    moments = [(10, 1), (10.1, 1), (10.5, 1.4), (10.6, 1.4), (11, 1.5)]
    assert [load.is_light(*moment) for moment in moments] == [False, False, False, False, True]
