from schedscope.engine.core.recent import Recent


def kept(recent):
    return "".join(key for key in "abcdefgh" if recent.get(key))


def test_the_least_recently_used_goes_when_there_are_too_many():
    recent = Recent(3)
    for key in "abc":
        recent.put(key, 1)
    recent.get("a")
    recent.put("d", 1)
    assert kept(recent) == "acd"


def test_sizes_are_bounded_but_a_huge_value_is_kept_with_small_ones_beside_it():
    recent = Recent(10, capacity=100)
    for key in "abc":
        recent.put(key, 1, size=40)
    assert kept(recent) == "bc"
    recent.put("d", 1, size=10**6)
    recent.put("e", 1, size=20)
    recent.put("f", 1, size=20)
    assert kept(recent) == "def"
    recent.put("g", 1, size=10**6)
    assert kept(recent) == "efg"
