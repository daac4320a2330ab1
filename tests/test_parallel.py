"""Local workers share the cores out, and do not each take them all."""

import os

import joblib

from ppm_nb.core.parallel import run_all


def test_there_is_a_worker_for_each_core_and_a_thread_for_each_worker(monkeypatch):
    def threads():
        import numba
        import torch

        return os.getpid(), {
            torch.get_num_threads(),
            numba.get_num_threads(),
            int(os.environ["OPENBLAS_NUM_THREADS"]),
        }

    for library in ("OMP", "MKL", "OPENBLAS", "NUMBA"):
        monkeypatch.setenv(f"{library}_NUM_THREADS", "4")
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    workers, counts = zip(*run_all(threads, [()] * 6), strict=True)
    assert os.getpid() not in workers
    assert len(set(workers)) <= 2
    assert set.union(*counts) == {1}
