/* Process startup and shutdown: all that differs between rangekit (cli/launch.c) and rangekit-mpi
 * (mpi/launch.c). */
#pragma once

#include "commands.h"

/* Called before the arguments are parsed. */
void launch_start(void);
/* Calls run_command on each process that should execute `call`. */
rk_status launch_run(const invocation *call);
/* Takes the exit status that this process computed, and returns the one to exit with. */
int launch_finish(int exit_status);
