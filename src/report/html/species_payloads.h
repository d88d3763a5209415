/* One payload for each of several species. They can be filled in parallel, and are added to a page in order.
 */
#pragma once

#include "report/html/page.h"
#include "report/html/payload.h"

typedef struct {
    const char *species; /* borrowed */
    rk_payload payload;  /* omitted from the page if it is empty */
} rk_species_payload;

/* Zero-initialize it. */
typedef struct {
    rk_species_payload *items;
    size_t count;
    size_t byte_budget; /* for each payload, before compression */
} rk_species_payloads;

/* Creates `count` empty payloads, for species->items[indexes[i]]. If `indexes` is nullptr, the caller sets
 * their species. The page's byte budget is divided among the `page_payload_count` payloads that it will have
 * in all. */
rk_status rk_species_payloads_init(rk_context *ctx, const rk_string_list *species, const size_t *indexes,
                                   size_t count, size_t page_payload_count, rk_species_payloads *out);
/* Encodes each payload in place, and adds it to `page` as the item "MODEL_INDEX/SPECIES", where `model_index`
 * numbers the models that the page compares. All ranks must call it with their own payloads, which are added
 * in rank order; `page` is nullptr except on rank 0. */
rk_status rk_species_payloads_write(rk_context *ctx, rk_species_payloads *payloads, size_t model_index,
                                    rk_page *page);
void rk_species_payloads_free(rk_species_payloads *payloads);

/* Returns the size to which each payload is limited in a page that has `page_payload_count` of them. */
size_t rk_get_payload_byte_budget(size_t page_payload_count);
