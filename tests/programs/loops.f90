! The loops of loops.c that Fortran can write, with the same log.
module loops
    use omp_lib
    use iso_fortran_env, only: int64, real64
    implicit none
    integer :: n = 600, journal
    integer :: threads(0:599, 2), visits(0:599, 2) = 0
    real(real64) :: times(0:599, 2)
contains
    subroutine visit(loop, i)
        integer, intent(in) :: loop, i
        threads(i, loop) = omp_get_thread_num()
        times(i, loop) = omp_get_wtime()
        !$omp atomic
        visits(i, loop) = visits(i, loop) + 1
        do while (omp_get_wtime() < times(i, loop) + 5d-6)
        end do
    end subroutine

    subroutine report(name, loop, length, answer)
        character(*), intent(in) :: name
        integer, intent(in) :: loop, length, answer
        integer :: i
        write (journal, '(a, *(1x, i0, ":", f0.9, :))') name, (threads(i, loop), times(i, loop), i = 0, length - 1)
        print '(a, 3(1x, i0))', name, length, count(visits(:, loop) == 1), answer
        visits(:, loop) = 0
    end subroutine

    subroutine plain
        integer :: i
        !$omp parallel do
        do i = 0, n - 1
            call visit(1, i)
        end do
        call report('plain', 1, n, 0)
    end subroutine

    subroutine static_blocks
        integer :: i
        !$omp parallel do schedule(static)
        do i = 0, n - 1
            call visit(1, i)
        end do
        call report('static_blocks', 1, n, 0)
    end subroutine

    subroutine static_chunks
        integer :: i
        !$omp parallel do schedule(static, 7)
        do i = 0, n - 1
            call visit(1, i)
        end do
        call report('static_chunks', 1, n, 0)
    end subroutine

    subroutine dynamic_ones
        integer :: i
        !$omp parallel do schedule(dynamic)
        do i = 0, n - 1
            call visit(1, i)
        end do
        call report('dynamic_ones', 1, n, 0)
    end subroutine

    subroutine dynamic_chunks
        integer :: i
        !$omp parallel do schedule(dynamic, 13)
        do i = 0, n - 1
            call visit(1, i)
        end do
        call report('dynamic_chunks', 1, n, 0)
    end subroutine

    subroutine monotonic_chunks
        integer :: i
        !$omp parallel do schedule(monotonic : dynamic, 5)
        do i = 0, n - 1
            call visit(1, i)
        end do
        call report('monotonic_chunks', 1, n, 0)
    end subroutine

    subroutine guided_ones
        integer :: i
        !$omp parallel do schedule(guided)
        do i = 0, n - 1
            call visit(1, i)
        end do
        call report('guided_ones', 1, n, 0)
    end subroutine

    subroutine guided_chunks
        integer :: i
        !$omp parallel do schedule(guided, 9)
        do i = 0, n - 1
            call visit(1, i)
        end do
        call report('guided_chunks', 1, n, 0)
    end subroutine

    subroutine automatic
        integer :: i
        !$omp parallel do schedule(auto)
        do i = 0, n - 1
            call visit(1, i)
        end do
        call report('automatic', 1, n, 0)
    end subroutine

    subroutine at_runtime
        integer :: i
        !$omp parallel do schedule(runtime)
        do i = 0, n - 1
            call visit(1, i)
        end do
        call report('at_runtime', 1, n, 0)
    end subroutine

    subroutine downward
        integer :: i
        !$omp parallel do schedule(dynamic, 4)
        do i = 3 * n, 1, -3
            call visit(1, (3 * n - i) / 3)
        end do
        call report('downward', 1, n, 0)
    end subroutine

    subroutine wide
        integer(int64), parameter :: step = 2_int64**37
        integer(int64) :: i
        !$omp parallel do schedule(guided, 3)
        do i = step, n * step, step
            call visit(1, int(i / step) - 1)
        end do
        call report('wide', 1, n, 0)
    end subroutine

    subroutine collapsed
        integer :: row, column
        !$omp parallel do collapse(2) &
        !$omp& schedule(dynamic, 11)
        do row = 0, n / 20 - 1
            do column = 0, 19
                call visit(1, 20 * row + column)
            end do
        end do
        call report('collapsed', 1, n, 0)
    end subroutine

    subroutine no_wait
        integer :: i
        !$omp parallel
        !$omp do schedule(dynamic, 8)
        do i = 0, n - 1
            call visit(1, i)
        end do
        !$omp end do nowait
        !$omp do schedule(guided, 2)
        do i = 0, n / 2 - 1
            call visit(2, i)
        end do
        !$omp end do nowait
        !$omp end parallel
        call report('no_wait', 1, n, 0)
        call report('no_wait', 2, n / 2, 0)
    end subroutine

    subroutine in_order
        integer :: i, hash
        hash = 0
        !$omp parallel do ordered schedule(dynamic, 20)
        do i = 0, n - 1
            call visit(1, i)
            !$omp ordered
            hash = mod(31 * hash + i, 1000003)
            !$omp end ordered
        end do
        call report('in_order', 1, n, hash)
    end subroutine

    subroutine reduced
        integer :: i, total
        total = 0
        !$omp parallel do reduction(+:total) schedule(dynamic, 10)
        do i = 0, n - 1
            call visit(1, i)
            total = total + i * i
        end do
        call report('reduced', 1, n, total)
    end subroutine

    subroutine scanned
        integer :: i, total, prefix(0:599)
        total = 0
        !$omp parallel do reduction(inscan, +:total)
        do i = 0, n - 1
            block
                call visit(1, i)
                total = total + i
            end block
            !$omp scan inclusive(total)
            prefix(i) = total
        end do
        call report('scanned', 1, n, prefix(300) + prefix(599))
    end subroutine
end module

program every_loop
    use loops
    implicit none
    character(4096) :: path
    call get_command_argument(1, path)
    open (newunit=journal, file=path, status='replace')
    call plain
    call static_blocks
    call static_chunks
    call dynamic_ones
    call dynamic_chunks
    call monotonic_chunks
    call guided_ones
    call guided_chunks
    call automatic
    call at_runtime
    call downward
    call wide
    call collapsed
    call no_wait
    call in_order
    call reduced
    call scanned
    close (journal)
end program
