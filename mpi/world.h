/* An rk_team over MPI_COMM_WORLD. An MPI error aborts the whole job. */
#pragma once

#include "rangekit/team.h"

/* Initializes MPI. A wait for other ranks is abandoned when `is_interrupted` returns true. */
rk_team world_open(rk_cancel_callback *is_interrupted);
/* Returns the number of ranks that share this node's memory, including this one. */
size_t world_get_node_rank_count(void);
/* Waits for all ranks, and finalizes MPI. Returns false if the wait was interrupted. */
bool world_close(void);
