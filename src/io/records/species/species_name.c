#include "io/records/species/species_name.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define LOWERCASE_LETTERS "abcdefghijklmnopqrstuvwxyz"
#define UPPERCASE_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Converts `name` to Unicode NFC, because macOS stores accents as combining characters. Invalid UTF-8 is left
 * unchanged. */
static rk_status compose_accents(rk_context *ctx, rk_string_buffer *name) {
    RK_AUTO_FREE utf8proc_uint8_t *composed = nullptr;
    utf8proc_ssize_t length = utf8proc_map((const utf8proc_uint8_t *)name->chars,
                                           (utf8proc_ssize_t)name->length, &composed, UTF8PROC_COMPOSE);
    if (length < 0)
        return length == UTF8PROC_ERROR_NOMEM ? rk_fail(ctx, RK_ERROR_MEMORY, "out of memory") : RK_OK;
    name->length = 0;
    return rk_string_buffer_append(ctx, name, (const char *)composed, (size_t)length);
}

/* Sets `name` to `text` in NFC, trimmed, with each run of whitespace replaced by one space. */
static rk_status collapse_spaces(rk_context *ctx, rk_field text, rk_string_buffer *name) {
    text = rk_field_trim(text);
    name->length = 0;
    RK_TRY(rk_string_buffer_append(ctx, name, text.chars, text.length));
    name->length = 0;
    for (size_t i = 0, space_size = 0; i < text.length; i += space_size ? space_size : 1) {
        space_size = rk_measure_space(text.chars + i, text.length - i);
        if (!space_size || name->chars[name->length - 1] != ' ')
            name->chars[name->length++] = (char)(space_size ? ' ' : text.chars[i]);
    }
    name->chars[name->length] = '\0';
    return compose_accents(ctx, name);
}

/* Returns the length of the word of letters, hyphens and non-ASCII characters at the start of `text`. */
static size_t measure_word(const char *text) {
    size_t length = 0;
    while (rk_is_letter(text[length]) || (length && text[length] == '-') ||
           (unsigned char)text[length] >= 0x80)
        length++;
    return length;
}

/* Returns the number of words in `text`, or 0 unless it consists only of words of at least two letters. */
static size_t count_words(const char *text) {
    for (size_t count = 1;; count++, text++) {
        size_t length = measure_word(text);
        text += length;
        if (length < 2 || (*text != ' ' && *text != '_'))
            return length >= 2 && !*text ? count : 0;
    }
}

/* Removes an unambiguous author citation, as in "Puma concolor (Linnaeus, 1771)" or "Poa annua L.". "Puma
 * concolor (Florida)" is left unchanged. */
static void remove_author_citation(rk_string_buffer *name) {
    char *second_word = strchr(name->chars, ' '),
         *third_word = second_word ? strchr(second_word + 1, ' ') : nullptr;
    if (!third_word || !rk_species_name_is_binomial((rk_field){name->chars, name->length}))
        return;
    const char *last_word = strrchr(third_word, ' ');
    bool has_year =
        last_word > third_word && last_word[-1] == ',' && strspn(last_word + 1, "0123456789") == 4;
    if (strspn(third_word + 1, UPPERCASE_LETTERS "(") && (has_year || strcmp(third_word, " L.") == 0)) {
        *third_word = '\0';
        name->length = (size_t)(third_word - name->chars);
    }
}

rk_status rk_normalize_species_name(rk_context *ctx, const char *chars, size_t length,
                                    rk_string_buffer *name) {
    RK_TRY(collapse_spaces(ctx, (rk_field){chars, length}, name));
    remove_author_citation(name);
    size_t word_count = count_words(name->chars);
    /* A mixed-case name of more than two words keeps its capitals, which belong to an author or a locality.
     */
    if (word_count < 2 || (word_count > 2 && strpbrk(name->chars + 1, UPPERCASE_LETTERS) &&
                           strpbrk(name->chars, LOWERCASE_LETTERS)))
        return RK_OK;
    for (char *c = name->chars; *c; c++)
        *c = (char)(*c == '_' ? ' ' : rk_to_lowercase(*c));
    if (rk_is_letter(*name->chars))
        *name->chars = UPPERCASE_LETTERS[*name->chars - 'a'];
    return RK_OK;
}

static bool is_capitalized(const char *word, size_t length) {
    return length >= 2 && strspn(word, UPPERCASE_LETTERS) == 1 && measure_word(word) == length;
}

static bool is_epithet(const char *word) {
    size_t length = measure_word(word);
    return length >= 2 && strspn(word, LOWERCASE_LETTERS) && (!word[length] || word[length] == ' ') &&
           !rk_field_match((rk_field){word, length}, "de|van|von|der|den|du|da|di|le|la|ex");
}

bool rk_species_name_is_binomial(rk_field name) {
    char text[64] = {};
    memcpy(text, name.chars, name.length < sizeof text ? name.length : sizeof text - 1);
    size_t genus_length = strcspn(text, " _");
    return is_capitalized(text, genus_length) && text[genus_length] && is_epithet(text + genus_length + 1);
}

bool rk_species_name_is_ambiguous(const char *name) {
    const char *second_word = strchr(name, ' '), *last_word = strrchr(name, ' ');
    if (!second_word || !is_capitalized(name, (size_t)(second_word - name)))
        return false;
    second_word++;
    size_t length = measure_word(second_word);
    const char *suffix = second_word + length;
    bool has_epithet = length >= 2 && strspn(second_word, LOWERCASE_LETTERS);
    return rk_field_match(rk_field_from_string(last_word), "sp|spp|indet") ||
           (has_epithet && ((*suffix == '/' && is_epithet(suffix + 1)) || strncmp(suffix, " x ", 3) == 0 ||
                            strncmp(suffix, " \u00d7 ", 4) == 0));
}

/* Returns the text after the genus and any parenthesized subgenus, or nullptr if `name` does not start with a
 * genus. */
static const char *skip_genus(const char *name) {
    size_t length = strcspn(name, " ");
    if (!is_capitalized(name, length))
        return nullptr;
    const char *remaining = name + length + (name[length] == ' ');
    length = *remaining == '(' ? measure_word(remaining + 1) : 0;
    return length && strncmp(remaining + 1 + length, ") ", 2) == 0 ? remaining + length + 3 : remaining;
}

bool rk_species_name_is_higher_taxon(const char *name) {
    const char *remaining = skip_genus(name);
    if (!remaining || !*remaining)
        return remaining && strspn(name, UPPERCASE_LETTERS) == 1;
    bool has_author = *remaining == '(' || strspn(remaining, UPPERCASE_LETTERS) ||
                      rk_field_match((rk_field){remaining, measure_word(remaining)}, "de|van|von");
    return has_author && strpbrk(remaining, ".,&(");
}

rk_status rk_extract_species_name(rk_context *ctx, rk_field scientific_name, rk_string_buffer *name) {
    RK_TRY(collapse_spaces(ctx, scientific_name, name));
    /* Case is normalized only if no epithet is found, because the original case distinguishes "Puma concolor
     * Linnaeus" from "PUMA CONCOLOR". */
    if (!skip_genus(name->chars) || !is_epithet(skip_genus(name->chars)))
        RK_TRY(rk_normalize_species_name(ctx, scientific_name.chars, scientific_name.length, name));
    const char *epithet = skip_genus(name->chars);
    if (!epithet || !is_epithet(epithet) || rk_species_name_is_ambiguous(name->chars) ||
        rk_field_match((rk_field){epithet, measure_word(epithet)}, "sp|spp|cf|aff|nr"))
        return RK_OK;
    size_t genus_length = strcspn(name->chars, " "), length = measure_word(epithet);
    memmove(name->chars + genus_length + 1, epithet, length);
    name->length = genus_length + 1 + length;
    name->chars[name->length] = '\0';
    for (char *c = name->chars + 1; *c; c++)
        *c = rk_to_lowercase(*c);
    return RK_OK;
}
