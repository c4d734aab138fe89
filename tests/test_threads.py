from threadpoolctl import threadpool_limits

from engine import threads


def test_the_last_caller_to_leave_restores_the_programs_setting():
    def counts():
        return {library["num_threads"] for library in threads._controller().select(user_api="blas").info()}

    with threadpool_limits(2, "blas"):
        before = counts()
        first, second = threads.one_blas_thread(), threads.one_blas_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert counts() <= {1}
        second.__exit__(None, None, None)
        assert counts() == before


def test_threads_side_by_side_share_the_cores():
    with threads.on_cores(8):
        assert list(threads.in_threads(lambda _: threads.cores(), range(5), 2)) == [4] * 5
        assert list(threads.in_threads(lambda _: threads.cores(), range(1), 2)) == [8]
