/* A call as a file: its problem, its arguments and a copy of the memory that they point to. The library writes one
 * when a program asks to have a call tuned, and `tune --call` makes that call again on copies of its own.
 *
 * Both are of one release, so the file is this struct as it is, followed by the texts and arrays that it locates. */
#pragma once

#include "runtime/calls/call.h"
#include "runtime/plan/family.h"

#define WT_RECORDING_MARK "warptune call " WT_VERSION

enum { WT_RECORDED_WORDS = 512 }; /* a launch passes 4 KiB at most */

typedef struct wt_recorded_array {
    char name[WT_NAME_SIZE];
    bool read, written;
    wt_type type;
    double tolerance; /* as its family declares it, or NaN; infinite if it holds no result */
    uint64_t address, bytes, file_offset;
} wt_recorded_array;

/* An address in the program, as a part of one of the arrays. */
typedef struct wt_recorded_place {
    uint64_t array;  /* counting from 1; 0 for a word that is no address */
    uint64_t offset; /* for such a word, the word */
} wt_recorded_place;

typedef struct wt_recording {
    char mark[32];
    uint64_t file_bytes;
    char family[WT_NAME_SIZE], problem[WT_RECORD_SIZE], folder[PATH_MAX];
    int size_class;
    uint64_t code[WT_TEXT_COUNT]; /* offsets in the file; 0 where there is none */
    int64_t values[WT_FIRST_RESULT];
    size_t argument_count, word_count, array_count, span_count;
    size_t first_words[WT_MAX_ARGUMENTS];
    wt_recorded_place words[WT_RECORDED_WORDS];
    wt_recorded_array arrays[WT_MAX_SPANS];
    struct wt_recorded_span {
        wt_recorded_place start;
        uint64_t bytes;
        unsigned use;
    } spans[WT_MAX_SPANS];
} wt_recording;

/* Writes a call that is about to run with `plan`, and whose stream is idle, to an empty file. */
wt_status wt_record_call(const wt_call *call, const wt_plan *plan, int file);
