from sitefold.workers.load import OwnLoad


def test_the_load_is_light_only_after_a_whole_window_of_little_work():
    load = OwnLoad(cpu_time=iter([1, 1.4, 1.5]).__next__)
    assert [load.is_light(now) for now in (10, 10.1, 10.5, 11, 11.5)] == [False, False, False, False, True]


def test_a_stall_in_a_long_busy_crawl_is_no_light_load():
    cpu = 0
    load = OwnLoad(cpu_time=lambda: cpu)
    for tenth in range(600):
        cpu += 0 if 300 <= tenth < 320 else 0.08
        assert not load.is_light(tenth / 10)
