/* What the files of this folder share. */
#pragma once

#include "runtime/store/database.h"
#include "tune/records/records.h"

struct records {
    sqlite3 *database;
    int depth;                       /* of records_begin */
    char complaint[WT_MESSAGE_SIZE]; /* what an import found wrong with its file */
};

/* Turns all but printable ASCII into question marks. */
void keep_printable(char *text);
