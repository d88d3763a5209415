#include "report/html/species_payloads.h"

#include "base/memory.h"
#include "distributed/communicator.h"

/* Pages stay well below this budget: few payloads use all of theirs, and compression saves more than base64
 * adds. */
constexpr size_t PAGE_BYTE_BUDGET = 120000000;
constexpr size_t MIN_PAYLOAD_BYTE_BUDGET = 1200;
constexpr size_t MAX_PAYLOAD_BYTE_BUDGET = 128000;

size_t rk_get_payload_byte_budget(size_t page_payload_count) {
    return RK_CLAMP(PAGE_BYTE_BUDGET / RK_MAX(page_payload_count, 1), MIN_PAYLOAD_BYTE_BUDGET,
                    MAX_PAYLOAD_BYTE_BUDGET);
}

rk_status rk_species_payloads_init(rk_context *ctx, const rk_string_list *species, const size_t *indexes,
                                   size_t count, size_t page_payload_count, rk_species_payloads *out) {
    RK_TRY(RK_NEW(out->items, count));
    out->count = count;
    for (size_t i = 0; indexes && i < count; i++)
        out->items[i].species = species->items[indexes[i]];
    out->byte_budget = rk_get_payload_byte_budget(page_payload_count);
    return RK_OK;
}

typedef struct {
    rk_species_payloads *payloads;
    size_t model_index;
    rk_page *page;
} write_job;

static rk_status encode_payload(rk_context *ctx, void *data, size_t index, size_t) {
    const write_job *job = data;
    rk_species_payload *item = &job->payloads->items[index];
    RK_AUTO(rk_payload) unencoded = RK_MOVE(item->payload);
    RK_AUTO_FREE char *name = nullptr;
    if (unencoded.length == 0)
        return RK_OK;
    RK_TRY(rk_format_string(ctx, &name, "%zu/%s", job->model_index, item->species));
    return rk_page_encode_data(ctx, name, unencoded.chars, unencoded.length, &item->payload);
}

/* When reading, on rank 0, it adds each payload to the page instead of storing it. */
static rk_status serialize_rank_payloads(rk_context *ctx, void *data, size_t, rk_serializer *serializer) {
    const write_job *job = data;
    size_t count = job->payloads->count;
    RK_TRY(RK_SERIALIZE(serializer, count));
    for (size_t i = 0; i < count; i++) {
        RK_AUTO(rk_payload) received = {};
        rk_payload *payload = serializer->is_reading ? &received : &job->payloads->items[i].payload;
        RK_TRY(RK_SERIALIZE(serializer, payload->length));
        RK_TRY(RK_SERIALIZE_ARRAY(serializer, payload->chars, payload->length));
        if (serializer->is_reading)
            rk_page_add_encoded(job->page, payload);
    }
    return RK_OK;
}

rk_status rk_species_payloads_write(rk_context *ctx, rk_species_payloads *payloads, size_t model_index,
                                    rk_page *page) {
    write_job job = {payloads, model_index, page};
    RK_TRY(rk_parallel_for(ctx, nullptr, payloads->count, encode_payload, &job));
    for (size_t i = 0; page && i < payloads->count; i++)
        rk_page_add_encoded(page, &payloads->items[i].payload);
    return rk_comm_exchange_results(ctx, rk_comm_get_size(ctx), serialize_rank_payloads, &job, RK_TO_ROOT);
}

void rk_species_payloads_free(rk_species_payloads *payloads) {
    for (size_t i = 0; i < payloads->count; i++)
        rk_payload_free(&payloads->items[i].payload);
    free(payloads->items);
    *payloads = (rk_species_payloads){};
}
