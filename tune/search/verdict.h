/* Which finalist to store. It is not always the fastest. */
#pragma once

#include "tune/search/board.h"

typedef struct finalist {
    timing time;
    bool incumbent; /* it is what calls get today */
    bool shared;    /* its kernel is that of a neighbouring size's winner */
} finalist;

/* The incumbent stays unless it is beaten by more than the noise. Otherwise a neighbour's kernel is taken if it costs
 * under 2%, since each further kernel is a compile for the user. There must be a finalist. */
int choose_finalist(const finalist *finalists, int count);
