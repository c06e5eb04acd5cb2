from threadpoolctl import ThreadpoolController

from eigenscout.system import workers


def test_overlapping_thread_pools_leave_blas_as_they_found_it():
    blas = workers._native_pools().select(user_api="blas")

    def threads():
        return {library["num_threads"] for library in blas.info()}

    first, second = workers.thread_pool(), workers.thread_pool()
    with ThreadpoolController().limit(limits=2):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        meanwhile = threads()
        second.__exit__(None, None, None)
        assert (meanwhile, threads()) == ({1}, {2})
