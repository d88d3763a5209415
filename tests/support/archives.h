/* Writes zip, tar and gzip files as test inputs. */
#pragma once

/* `members` alternates entry names and contents, and ends with nullptr. The format is tar if `path` ends in
 * .tar, and zip otherwise. */
void write_archive(const char *path, const char *const *members);
#define write_zip(path, ...) write_archive(path, (const char *const[]){__VA_ARGS__, nullptr})

/* Appends `text` to the file at `path` as a new gzip member. */
void append_gzip(const char *path, const char *text);
