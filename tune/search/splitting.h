/* Makes each size of a target one at which its cases really make its problem. */
#pragma once

#include "tune/search/targets.h"

/* For targets that were made of cases. New ones go last. */
void targets_split_by_size(target_list *);
