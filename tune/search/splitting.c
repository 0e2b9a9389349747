/* Cases are grouped by the problem that each makes at one count. Some make other problems at other counts, as a matrix
 * of a fixed width does when it grows taller. Those sizes move to targets of their own. */
#include "tune/search/splitting.h"

#include "tune/cli/memory.h"

#include <string.h>

static bool has_key(const target *subject, const wt_problem *problem) {
    return strcmp(subject->key.family, problem->family) == 0 && strcmp(subject->key.problem, problem->text) == 0;
}

static void copy_name(const target *from, int case_index, target *into) {
    const char *name = from->names;
    for (int k = 0; k < case_index && strchr(name, ','); k++)
        name = strchr(name, ',') + 1;
    snprintf(into->names, sizeof into->names, "%.*s", (int)strcspn(name, ","), name);
}

/* Unless another case has that problem and size already. */
static void add_size(target_list *list, const target *from, int case_index, int size, const wt_problem *problem) {
    target *into = NULL;
    for (target *each = list->items; each < list->items + list->count; each++) {
        if (has_key(each, problem) && each->sizes & size_bit(size))
            return;
        if (has_key(each, problem) && each->case_count == 1 && strcmp(*each->specs, from->specs[case_index]) == 0)
            into = each;
    }
    if (!into) {
        into = targets_add(list, record_key_of(problem));
        memcpy(into->specs[into->case_count++], from->specs[case_index], SPEC_SIZE);
        copy_name(from, case_index, into);
        target_take_code(into, problem);
        into->code_is_cases = true;
    }
    into->sizes |= size_bit(size);
}

/* Returns whether the case makes the target's problem at this size, and if not adds the one that it makes to `list`,
 * unless that is NULL. A job that cannot be defined is left for loading to report. */
static bool stays(const target *subject, int case_index, int size, target_list *list) {
    job *work = NULL;
    wt_problem problem;
    const bool moves = target_job(subject, case_index, 0, 1ULL << size, &work) == WT_OK &&
                       job_problem(work, &problem) == WT_OK && !has_key(subject, &problem);
    if (moves && list)
        add_size(list, subject, case_index, size, &problem);
    job_destroy(work);
    return !moves;
}

/* A target keeps a size at which any of its cases stays. */
static size_set moved_sizes(const target *subject) {
    size_set moved = target_workload(subject)->folder ? 0 : subject->sizes;
    FOR_EACH_SIZE (size, moved)
        for (int k = 0; k < subject->case_count && moved & size_bit(size); k++)
            moved &= stays(subject, k, size, NULL) ? ~size_bit(size) : moved;
    return moved;
}

void targets_split_by_size(target_list *list) {
    const int count = list->count;
    size_set *moved = zeroed((size_t)count, sizeof *moved);
    for (int index = 0; index < count; index++) {
        moved[index] = moved_sizes(&list->items[index]);
        list->items[index].sizes &= ~moved[index];
    }
    for (int index = 0; index < count; index++) {
        const target subject = list->items[index]; /* the list moves as it grows */
        FOR_EACH_SIZE (size, moved[index])
            for (int k = 0; k < subject.case_count; k++)
                stays(&subject, k, size, list);
    }
    free(moved);
    int kept = 0;
    for (int index = 0; index < list->count; index++) {
        if (list->items[index].sizes)
            list->items[kept++] = list->items[index];
        else
            target_release(&list->items[index]);
    }
    list->count = kept;
}
