/* The man page. */
#pragma once

/* Prints it in roff to standard output. */
void manual_print(void);
