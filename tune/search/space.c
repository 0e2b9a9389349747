/* Turns the texts of policies into points with a level for each parameter. */
#include "tune/search/space.h"

#include "runtime/base/error.h"
#include "tune/cli/memory.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* The values that one parameter takes, each as "name=value", in natural order. */
typedef struct axis {
    char name[WT_RECORD_SIZE];
    char *values[SPACE_MAX_LEVELS];
    int count;
} axis;

void space_add(policy_space *space, const char *policy, int size) {
    space->points = make_room(space->points, (size_t)space->count, sizeof *space->points);
    space->points[space->count++] = (space_point){.text = needed(strdup(policy)), .sizes = size_bit(size)};
}

wt_status space_add_generated(policy_space *space, const wt_problem *problem, const wt_device *device,
                              const char *pattern) {
    char *policies, *rest;
    WT_TRY(wt_policy_space(problem, device, &policies));
    for (char *policy = strtok_r(policies, "\n", &rest); policy; policy = strtok_r(NULL, "\n", &rest))
        if (!pattern || fnmatch(pattern, policy, FNM_CASEFOLD | FNM_EXTMATCH) == 0)
            space_add(space, policy, problem->size_class);
    free(policies);
    return WT_OK;
}

static int by_text(const void *left, const void *right) {
    return strcmp(((const space_point *)left)->text, ((const space_point *)right)->text);
}

static void merge_repeats(policy_space *space) {
    int kept = 0;
    for (int k = 0; k < space->count; k++) {
        if (kept && by_text(&space->points[kept - 1], &space->points[k]) == 0) {
            space->points[kept - 1].sizes |= space->points[k].sizes;
            free(space->points[k].text);
        } else {
            space->points[kept++] = space->points[k];
        }
    }
    space->count = kept;
}

/* Finds or adds the axis of "name=value"; NULL if there is no room. */
static axis *axis_of(axis axes[SPACE_MAX_PARAMETERS], const char *field) {
    char name[WT_RECORD_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(field, "="), field);
    for (axis *each = axes; each < axes + SPACE_MAX_PARAMETERS; each++) {
        if (!each->count)
            memcpy(each->name, name, sizeof name);
        if (strcmp(each->name, name) == 0)
            return each;
    }
    return NULL;
}

/* Finds or adds a value, which moves the greater ones up. */
static int level_of(axis *along, const char *field) {
    int level = 0;
    while (level < along->count && strverscmp(along->values[level], field) < 0)
        level++;
    if (along->count < SPACE_MAX_LEVELS && (level == along->count || strcmp(along->values[level], field) != 0)) {
        for (int k = along->count++; k > level; k--)
            along->values[k] = along->values[k - 1];
        along->values[level] = needed(strdup(field));
    }
    return level % SPACE_MAX_LEVELS;
}

static void place_point(axis axes[SPACE_MAX_PARAMETERS], space_point *point) {
    char text[WT_RECORD_SIZE], *rest;
    snprintf(text, sizeof text, "%s", point->text + strcspn(point->text, " "));
    for (char *field = strtok_r(text, " ", &rest); field; field = strtok_r(NULL, " ", &rest)) {
        axis *along = axis_of(axes, field);
        if (along)
            point->levels[along - axes] = (uint8_t)level_of(along, field);
    }
}

/* The first pass meets every value, so the second gives the final levels. */
static void place_variant(space_point *points, int count) {
    axis axes[SPACE_MAX_PARAMETERS] = {0};
    for (int k = 0; k < 2 * count; k++)
        place_point(axes, &points[k % count]);
    for (axis *each = axes; each < axes + SPACE_MAX_PARAMETERS; each++)
        for (int level = 0; level < each->count; level++)
            free(each->values[level]);
}

static bool same_variant(const char *a, const char *b) {
    const size_t length = strcspn(a, " ");
    return length == strcspn(b, " ") && strncmp(a, b, length) == 0;
}

void space_finish(policy_space *space) {
    space->variant_starts = zeroed((size_t)space->count + 1, sizeof(int));
    if (space->count)
        qsort(space->points, (size_t)space->count, sizeof *space->points, by_text);
    merge_repeats(space);
    for (int first = 0, end = 0; first < space->count; first = end) {
        while (end < space->count && same_variant(space->points[first].text, space->points[end].text))
            space->points[end++].variant = space->variant_count;
        place_variant(&space->points[first], end - first);
        space->variant_starts[++space->variant_count] = end;
    }
}

void space_release(policy_space *space) {
    for (int k = 0; k < space->count; k++)
        free(space->points[k].text);
    free(space->points);
    free(space->variant_starts);
    *space = (policy_space){0};
}

int space_find(const policy_space *space, const char *policy) {
    const space_point key = {.text = (char *)policy};
    const space_point *found = bsearch(&key, space->points, (size_t)space->count, sizeof key, by_text);
    return found ? (int)(found - space->points) : NO_POLICY;
}
