#include "launch.h"

void launch_start(void) {
}

rk_status launch_run(const invocation *call) {
    return run_command(call);
}

int launch_finish(int exit_status) {
    return exit_status;
}
