from sitefold.workers.load import OwnLoad


def test_the_load_is_light_only_after_a_whole_window_of_little_work():
    load = OwnLoad(cpu_time=iter([1, 1.4, 1.5]).__next__)
    assert [load.is_light(now) for now in (10, 10.1, 10.5, 10.6, 11)] == [False, False, False, False, True]
