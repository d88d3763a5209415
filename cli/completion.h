/* Shell completion scripts. */
#pragma once

/* Prints the script for `shell` to standard output. Returns false unless it is "bash", "zsh" or "fish". */
bool completion_print(const char *shell);
