#include "bpf/folds.h"

#include <sys/mman.h>

#include "bpf/kernel_state.h"

/* The x86-64 compiler for BPF learned compare-and-swap in 5.12, and that of arm64 in 5.18. */
bool folds_are_supported(void)
{
#ifdef __x86_64__
    return true;
#else
    return kernel_is_at_least("5.18");
#endif
}

bool folds_open(struct folds *folds, int array, size_t count, struct error *err)
{
    void *tallies =
        mmap(NULL, count * sizeof *folds->tallies, PROT_READ | PROT_WRITE, MAP_SHARED, array, 0);

    if (tallies == MAP_FAILED)
        return fail_errno(err, "cannot map the kernel's tallies");
    *folds = (struct folds){tallies, count};
    return true;
}

void folds_end(struct folds *folds, struct wire_record *record)
{
    if (record->tally == 0 || record->tally > folds->count)
        return;

    uint64_t tally = __atomic_exchange_n(&folds->tallies[record->tally - 1], 0, __ATOMIC_ACQ_REL);
    uint32_t count = (uint32_t)(tally >> WIRE_TALLY_SHIFT);
    if (record->tally <= WIRE_RESULT_SLOTS) {
        if (tally & WIRE_RESULT_KNOWN)
            record->error = (uint16_t)(tally >> 1);
    } else if (count > 1) {
        record->repeats = count - 1;
        record->span_ns = (uint32_t)(tally - record->time_ns);
    }
}

void folds_close(struct folds *folds)
{
    if (folds->tallies)
        munmap(folds->tallies, folds->count * sizeof *folds->tallies);
}
