import itertools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

import pytest

from claimbench.leaks.check import SETTINGS, make_job
from claimbench.leaks.supervisor import supervise


@pytest.fixture(scope="session")
def check_script(tmp_path_factory):
    """`find_leaks` with one supervisor for all scripts, so that libraries are imported once."""
    folder, numbers = tmp_path_factory.mktemp("supervisor"), itertools.count()

    def check(script, *arguments, **options):
        work = folder / str(next(numbers))
        work.mkdir()
        job = make_job(script, arguments, cwd=script.parent, **options)
        return pool.submit(supervise, job, work).result()

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        with mock.patch.dict("os.environ", SETTINGS, OMP_NUM_THREADS="1"):
            pool.submit(int).result()  # the process starts now, with these settings
        yield check
