#include "models/trees/stored_trees.h"

#include "base/memory.h"

#include <math.h>

/* A stored tree is a header, the nodes and the class tables; these enumerations give the offsets in the
 * header and in a node. CHILD is the index of the first child, or 0 in a leaf. For a numeric variable, TEST
 * is the split value. For a categorical one, it is the offset of a table with the child index, or 0, of each
 * class. */
enum { NODE_COUNT, TABLE_LENGTH, HEADER_LENGTH };
enum { SCORE, VARIABLE, TEST, CHILD, NODE_LENGTH };

typedef struct {
    const rk_parameter *nodes, *tables, *end;
    size_t node_count, table_length;
} stored_tree;

static stored_tree read_tree(const rk_parameter *parameters) {
    size_t node_count = parameters[NODE_COUNT].integer, table_length = parameters[TABLE_LENGTH].integer;
    const rk_parameter *nodes = parameters + HEADER_LENGTH, *tables = nodes + node_count * NODE_LENGTH;
    return (stored_tree){.nodes = nodes,
                         .tables = tables,
                         .end = tables + table_length,
                         .node_count = node_count,
                         .table_length = table_length};
}

/* Fills `node_indexes`, initially zeroed, with the nodes that remain after pruning, in breadth-first order,
 * and returns their count. Adds the size of their class tables to *table_length. */
static size_t list_reachable_nodes(const rk_tree_builder *builder, uint32_t *node_indexes,
                                   size_t *table_length) {
    size_t count = 1;
    for (size_t i = 0; i < count; i++) {
        const rk_tree_node *node = &builder->nodes[node_indexes[i]];
        for (uint32_t c = 0; c < node->child_count; c++)
            node_indexes[count++] = node->first_child + c;
        if (node->child_count && builder->rows->binnings[node->variable].is_categorical)
            *table_length += builder->rows->binnings[node->variable].bin_count;
    }
    return count;
}

rk_status rk_stored_trees_append(rk_context *ctx, const rk_tree_builder *builder, rk_learner_fit *out,
                                 bool *has_varying_scores) {
    RK_AUTO_FREE uint32_t *node_indexes = nullptr;
    uint32_t next_child = 1, next_table = 0;
    RK_TRY(RK_NEW(node_indexes, builder->node_count));
    size_t table_length = 0, count = list_reachable_nodes(builder, node_indexes, &table_length);
    size_t length = HEADER_LENGTH + count * NODE_LENGTH + table_length;
    RK_TRY(RK_RESERVE(out->parameters, out->parameter_capacity, out->parameter_count + length));
    rk_parameter *header = out->parameters + out->parameter_count, *tables = header + length - table_length;
    out->parameter_count += length;
    header[NODE_COUNT].integer = (uint32_t)count;
    header[TABLE_LENGTH].integer = (uint32_t)table_length;
    for (size_t i = 0; i < count; i++) {
        const rk_tree_node *node = &builder->nodes[node_indexes[i]];
        rk_parameter *stored = header + HEADER_LENGTH + i * NODE_LENGTH;
        stored[SCORE].real = (float)rk_tree_node_get_score(node);
        stored[VARIABLE].integer = stored[TEST].integer = stored[CHILD].integer = 0;
        *has_varying_scores |= rk_tree_node_get_score(node) != rk_tree_node_get_score(builder->nodes);
        if (!node->child_count)
            continue;
        const rk_binning *binning = &builder->rows->binnings[node->variable];
        stored[VARIABLE].integer = node->variable;
        stored[CHILD].integer = next_child;
        if (binning->is_categorical) {
            stored[TEST].integer = next_table;
            for (size_t k = 0; k < binning->bin_count; k++) {
                uint32_t branch = builder->branches[node->first_branch + k];
                tables[next_table++].integer = branch == RK_NO_BRANCH ? 0 : next_child + branch;
            }
        } else {
            stored[TEST].real = rk_tree_builder_get_split_value(builder, node);
        }
        next_child += node->child_count;
    }
    return RK_OK;
}

/* Requires every child to follow its parent, so that a traversal terminates. */
static bool is_valid_node(rk_schema schema, stored_tree tree, size_t index) {
    const rk_parameter *node = tree.nodes + index * NODE_LENGTH;
    size_t child = node[CHILD].integer;
    if (!(node[SCORE].real >= 0 && node[SCORE].real <= 1) ||
        (child && node[VARIABLE].integer >= schema.variable_count))
        return false;
    if (!child)
        return true;
    size_t class_count = schema.variables[node[VARIABLE].integer].class_count;
    if (!class_count)
        return child > index && child + 1 < tree.node_count && isfinite(node[TEST].real);
    bool is_valid = node[TEST].integer + class_count <= tree.table_length;
    for (size_t k = 0; is_valid && k < class_count; k++) {
        child = tree.tables[node[TEST].integer + k].integer;
        is_valid = child == 0 || (child > index && child < tree.node_count);
    }
    return is_valid;
}

bool rk_stored_trees_are_valid(rk_schema schema, const rk_parameter *parameters, size_t parameter_count) {
    for (const rk_parameter *end = parameters + parameter_count; parameters < end;
         parameters = read_tree(parameters).end) {
        size_t remaining_count = (size_t)(end - parameters);
        if (remaining_count < HEADER_LENGTH || parameters[NODE_COUNT].integer == 0 ||
            (uint64_t)parameters[NODE_COUNT].integer * NODE_LENGTH + parameters[TABLE_LENGTH].integer >
                remaining_count - HEADER_LENGTH)
            return false;
        for (size_t i = 0; i < parameters[NODE_COUNT].integer; i++)
            if (!is_valid_node(schema, read_tree(parameters), i))
                return false;
    }
    return parameter_count > 0;
}

static float score_row(rk_schema schema, stored_tree tree, const rk_learner_rows *rows, size_t row) {
    const rk_parameter *node = tree.nodes;
    while (node[CHILD].integer) {
        size_t class_count = schema.variables[node[VARIABLE].integer].class_count, next = 0;
        float value = rk_learner_rows_get_column(rows, node[VARIABLE].integer)[row];
        if (!class_count)
            next = node[CHILD].integer + (value > node[TEST].real);
        else if ((size_t)value < class_count)
            next = tree.tables[node[TEST].integer + (size_t)value].integer;
        if (!next)
            break;
        node = tree.nodes + next * NODE_LENGTH;
    }
    return node[SCORE].real;
}

void rk_stored_trees_score(rk_schema schema, const rk_parameter *parameters, size_t parameter_count,
                           const rk_learner_rows *rows, float *scores) {
    double sums[RK_BLOCK_POINTS] = {}, tree_count = 0;
    for (const rk_parameter *end = parameters + parameter_count; parameters < end; tree_count++) {
        stored_tree tree = read_tree(parameters);
        for (size_t row = 0; row < rows->count; row++)
            sums[row] += score_row(schema, tree, rows, row);
        parameters = tree.end;
    }
    for (size_t row = 0; row < rows->count; row++)
        scores[row] = (float)(sums[row] / tree_count);
}
