"""Imports, the choice of kernel set, threads and fork."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import resizefast as rf
from resizefast._engine import native, pool, weights
from tests.support.images import assert_same, noise
from tests.support.peers import array_by_pillow
from tests.support.processes import run_python


def test_importing_and_resizing_arrays_loads_no_peer():
    code = """
        import sys, numpy as np, resizefast as rf

        for interpolation in ("nearest", "bilinear", "hamming"):
            rf.resize(np.ones((9, 9), "u1"), 5, interpolation)
        rf.info()
        print(sorted({"PIL", "torch", "torchvision", "cv2"} & set(sys.modules)))
    """
    assert run_python(code) == "[]\n"


def test_without_pillow_its_name_means_the_newest_release():
    code = """
        import sys, numpy as np, resizefast as rf

        sys.modules["PIL"] = None
        image = np.random.default_rng(0).integers(0, 256, (50, 33), "u1")
        ours, new, old = (rf.resize(image, (22, 22), match=f"pillow{name}") for name in ("", "-13", "-12.3"))
        print((ours == new).all(), (ours == old).all())
    """
    assert run_python(code) == "True False\n"


def test_info():
    assert rf.info() == {"version": rf.__version__, "isa": native.isa_name(native.isa), "isas": list(native.ISAS)}
    assert rf.info()["isas"][0] == "scalar"


@pytest.mark.parametrize("name", ["", *native.ISAS])
def test_the_environment_chooses_the_kernel_set(name):
    code = """
        import numpy as np, resizefast as rf
        from resizefast._engine import native

        call = native.call
        native.call = lambda *given: print(native.isa_name(call(*given) & 0xFF), rf.info()["isa"])
        rf.resize(np.ones((9, 9), "u1"), 5)
    """
    assert run_python(code, RESIZEFAST_ISA=name).split() == [name or list(native.ISAS)[-1]] * 2


@pytest.mark.parametrize("name", ["sse9", "avx2" if "neon" in native.ISAS else "neon"])
def test_a_kernel_set_that_the_cpu_lacks_is_an_error(name):
    code = """
        try:
            import resizefast
        except ImportError as error:
            print(error)
    """
    message = run_python(code, RESIZEFAST_ISA=name)
    assert f"RESIZEFAST_ISA={name} is not" in message
    assert "use one of: scalar" in message


def test_threads_that_evict_each_others_plans(monkeypatch):
    monkeypatch.setattr(weights, "CACHE_BYTES", 20_000)
    values, sizes = noise(60, 70, 3), [(20 + i, 90 - i) for i in range(40)]
    expected = [array_by_pillow(values, size, "lanczos") for size in sizes]

    def work(start):
        for i in range(start, start + 150):
            assert_same(rf.resize(values, sizes[i % 40], "lanczos", match="pillow"), expected[i % 40])

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(work, range(0, 40, 5)))
    finally:
        sys.setswitchinterval(interval)
    assert sum(axis.cost for axis in weights._cache.values()) == weights._cached_bytes <= 20_000


def test_callers_on_several_threads_share_the_workers():
    values = noise(600, 700, 3)
    sizes = [(100 + i, 300) for i in range(24)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda size: rf.resize(values, size, threads=3), sizes))
    for size, result in zip(sizes, results, strict=True):
        assert_same(result, rf.resize(values, size))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_forked_child_resizes_on_threads_even_if_the_cache_was_locked():
    code = """
        import os, signal, threading, numpy as np, resizefast as rf
        from resizefast._engine import weights

        image = np.random.default_rng(0).integers(0, 256, (900, 900, 3), "u1")
        expected = rf.resize(image, 300, threads=2)
        holder = threading.Thread(target=weights._lock.acquire)
        holder.start()
        holder.join()
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        else:
            signal.alarm(60)
            same = (rf.resize(image, 300, threads=2) == expected).all()
            rf.resize(image, 301, threads=2)
            os._exit(0 if same and threading.active_count() == 2 else 1)
    """
    assert run_python(code) == "0\n"


def test_a_refused_thread_leaves_the_work_to_the_others(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(pool, "_workers", [])
    monkeypatch.setattr(threading.Thread, "start", refuse)
    batch = noise(6, 300, 400, 3)
    assert_same(rf.resize(batch, (90, 70), threads=4), rf.resize(batch, (90, 70)))


# Makes the import that a first call needs so slow that other threads surely meet it half done.
SLOW_FIRST_CALL = """
    import os, signal, sys, threading, time
    from PIL import Image
    import resizefast as rf

    image, importing = Image.new("RGB", (120, 90)), threading.Event()

    class Slow:
        def find_spec(self, name, path, target=None):
            if name == "resizefast._adapters.pil_memory":
                importing.set()
                time.sleep(0.3)

    sys.meta_path.insert(0, Slow())
    threading.Thread(target=rf.resize, args=(image, 30)).start()
    assert importing.wait(60)
"""


def test_a_call_during_another_threads_first_call():
    assert run_python(SLOW_FIRST_CALL + "    print(rf.preprocess(image, 30).shape)") == "(3, 30, 40)\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_fork_during_a_first_call():
    code = """
    if not (child := os.fork()):
        signal.alarm(20)
        os._exit(rf.resize(image, 30).width)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    assert run_python(SLOW_FIRST_CALL + code) == "40\n"
