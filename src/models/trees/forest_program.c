#include "models/trees/forest_program.h"

#include "base/memory.h"

#include <string.h>

/* The parameters are the instruction count; for each variable, its count of split values, those values and
 * any class ranks; and the instructions, two per parameter.
 *
 * An instruction holds the index of a split value and two operands, `left` and `right`. It pushes the votes
 * of `left` for the rows at or below the split value, and those of `right` for the other rows. Trees are
 * written in postorder. If `right` is END_TREE, `left` is the votes of a whole tree. */
enum { VOTE_NO, VOTE_YES, POP_STACK, END_TREE };
constexpr int OPERAND_BITS = 2;
constexpr int OPERAND_MASK = 3;
constexpr int COUNTER_BITS = 16;

/* A row_bitset has one bit for each row of a block. */
typedef uint64_t lane [[gnu::vector_size(16)]];
constexpr int LANE_COUNT = (RK_BLOCK_POINTS + 127) / 128;
typedef struct {
    lane lanes[LANE_COUNT];
} row_bitset;

static size_t count_class_ranks(rk_schema schema, size_t variable) {
    size_t class_count = schema.variables[variable].class_count;
    return class_count ? class_count + 1 : 0;
}

static inline unsigned get_instruction(const rk_parameter *instructions, size_t index) {
    return instructions[index / 2].integer >> index % 2 * 16 & UINT16_MAX;
}

rk_status rk_forest_writer_write_header(rk_context *ctx, rk_forest_writer *writer, rk_schema schema,
                                        const rk_binned_rows *rows) {
    rk_learner_fit *fit = writer->fit;
    size_t length = 1, total_split_count = 0;
    for (size_t v = 0; v < schema.variable_count; v++)
        length += rows->binnings[v].bin_count + count_class_ranks(schema, v);
    RK_TRY(RK_RESERVE(fit->parameters, fit->parameter_capacity, length));
    fit->parameters[fit->parameter_count++].integer = 0;
    for (size_t v = 0; v < schema.variable_count; v++) {
        const rk_binning *binning = &rows->binnings[v];
        writer->split_value_offsets[v] = (uint16_t)total_split_count;
        total_split_count += binning->bin_count - 1;
        fit->parameters[fit->parameter_count++].integer = (uint32_t)binning->bin_count - 1;
        for (size_t i = 0; i + 1 < binning->bin_count; i++)
            fit->parameters[fit->parameter_count++].real = binning->split_values[i];
        for (size_t i = 0; i < count_class_ranks(schema, v); i++)
            fit->parameters[fit->parameter_count++].real = binning->class_ranks[i];
    }
    writer->instruction_offset = fit->parameter_count;
    return RK_OK;
}

static void write_instruction(rk_forest_writer *writer, unsigned split_index, unsigned left, unsigned right) {
    rk_parameter *parameter =
        writer->fit->parameters + writer->instruction_offset + writer->instruction_count / 2;
    uint32_t instruction = (split_index << OPERAND_BITS | left) << OPERAND_BITS | right;
    parameter->integer =
        writer->instruction_count++ % 2 ? parameter->integer | instruction << 16 : instruction;
}

/* Writes the instructions of the subtree at `node`, and returns the operand for its votes. A subtree whose
 * leaves all vote alike needs no instruction. */
static unsigned write_node(rk_forest_writer *writer, const rk_tree_node *nodes, const rk_tree_node *node,
                           double vote_threshold) {
    if (!node->child_count)
        return node->counts.positives > vote_threshold * rk_class_counts_sum(node->counts) ? VOTE_YES
                                                                                           : VOTE_NO;
    unsigned left = write_node(writer, nodes, &nodes[node->first_child], vote_threshold);
    unsigned right = write_node(writer, nodes, &nodes[node->first_child + 1], vote_threshold);
    if (left == right && left != POP_STACK)
        return left;
    write_instruction(writer,
                      writer->split_value_offsets[node->variable] +
                          (node->last_left_bin + node->first_right_bin) / 2,
                      left, right);
    writer->split_count++;
    return POP_STACK;
}

rk_status rk_forest_writer_append_tree(rk_context *ctx, rk_forest_writer *writer,
                                       const rk_tree_builder *builder, double vote_threshold) {
    rk_learner_fit *fit = writer->fit;
    RK_TRY(RK_RESERVE(fit->parameters, fit->parameter_capacity, fit->parameter_count + builder->node_count));
    write_instruction(writer, 0, write_node(writer, builder->nodes, builder->nodes, vote_threshold),
                      END_TREE);
    fit->parameters[0].integer = (uint32_t)writer->instruction_count;
    fit->parameter_count = writer->instruction_offset + rk_divide_up(writer->instruction_count, 2);
    return RK_OK;
}

static bool are_instructions_valid(const rk_parameter *instructions, size_t count, size_t total_split_count) {
    size_t depth = 0, tree_count = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned instruction = get_instruction(instructions, i),
                 left = instruction >> OPERAND_BITS & OPERAND_MASK;
        unsigned right = instruction & OPERAND_MASK,
                 pop_count = (left == POP_STACK ? 1U : 0U) + (right == POP_STACK);
        if (left == END_TREE || pop_count > depth ||
            (right != END_TREE && instruction >> 2 * OPERAND_BITS >= total_split_count))
            return false;
        depth = depth - pop_count + (right != END_TREE);
        tree_count += right == END_TREE;
        if (depth > RK_MAX_FOREST_DEPTH)
            return false;
    }
    return depth == 0 && tree_count > 0 && tree_count <= RK_MAX_TREES;
}

bool rk_forest_program_is_valid(rk_schema schema, const rk_parameter *parameters, size_t parameter_count) {
    size_t offset = 1, total_split_count = 0;
    for (size_t v = 0; v < schema.variable_count; v++) {
        if (offset >= parameter_count)
            return false;
        total_split_count += parameters[offset].integer;
        offset += 1 + (size_t)parameters[offset].integer + count_class_ranks(schema, v);
    }
    return offset < parameter_count && total_split_count <= RK_MAX_FOREST_SPLIT_VALUES &&
           parameter_count - offset == rk_divide_up(parameters[0].integer, 2) &&
           are_instructions_valid(parameters + offset, parameters[0].integer, total_split_count);
}

/* Sets at_or_below[i] to the rows whose value is at most split_values[i]. It also overwrites
 * at_or_below[split_count]. */
static void compare_with_split_values(const rk_parameter *split_values, size_t split_count,
                                      const float *values, size_t count, row_bitset *at_or_below) {
    uint16_t bins[RK_BLOCK_POINTS];
    rk_find_bins(&split_values->real, split_count, values, count, bins, 1);
    memset(at_or_below, 0, (split_count + 1) * sizeof *at_or_below);
    for (size_t row = 0; row < count; row++)
        at_or_below[bins[row]].lanes[row / 128][row / 64 % 2] |= (uint64_t)1 << row % 64;
    for (size_t split_index = 1; split_index < split_count; split_index++)
        for (size_t k = 0; k < LANE_COUNT; k++)
            at_or_below[split_index].lanes[k] |= at_or_below[split_index - 1].lanes[k];
}

/* Fills `at_or_below` for all variables, and returns the address of the instructions. */
static const rk_parameter *compare_block(rk_schema schema, const rk_parameter *parameters,
                                         const rk_learner_rows *rows, row_bitset *at_or_below) {
    for (size_t v = 0; v < schema.variable_count; v++) {
        size_t split_count = parameters->integer;
        const rk_parameter *split_values = parameters + 1, *class_ranks = split_values + split_count;
        const float *values = rk_learner_rows_get_column(rows, v);
        float ranked_values[RK_BLOCK_POINTS];
        if (schema.variables[v].class_count) {
            for (size_t row = 0; row < rows->count; row++)
                ranked_values[row] = class_ranks[(size_t)values[row]].real;
            values = ranked_values;
        }
        compare_with_split_values(split_values, split_count, values, rows->count, at_or_below);
        at_or_below += split_count;
        parameters = class_ranks + count_class_ranks(schema, v);
    }
    return parameters;
}

/* Increments the vote counter of each row in `votes`. The counters are bit-sliced: counters[b] holds bit b of
 * every row's count. */
static inline void count_votes(row_bitset votes, row_bitset *counters, size_t counter_bit_count) {
    for (size_t bit = 0; bit < counter_bit_count; bit++)
        for (size_t k = 0; k < LANE_COUNT; k++) {
            lane carry = counters[bit].lanes[k] & votes.lanes[k];
            counters[bit].lanes[k] ^= votes.lanes[k];
            votes.lanes[k] = carry;
        }
}

void rk_forest_program_score(rk_schema schema, const rk_parameter *parameters, size_t,
                             const rk_learner_rows *rows, float *scores) {
    /* stack[VOTE_NO] and stack[VOTE_YES] hold the constant operands, and pushed values follow them. */
    row_bitset at_or_below[RK_MAX_FOREST_SPLIT_VALUES + 1], stack[POP_STACK + RK_MAX_FOREST_DEPTH],
        counters[COUNTER_BITS] = {};
    memset(&stack[VOTE_NO], 0, sizeof *stack);
    memset(&stack[VOTE_YES], UINT8_MAX, sizeof *stack);
    const rk_parameter *instructions = compare_block(schema, parameters + 1, rows, at_or_below);
    size_t top = VOTE_YES, tree_count = 0, counter_bit_count = 0;
    for (size_t i = 0, instruction_count = parameters[0].integer; i < instruction_count; i++) {
        size_t instruction = get_instruction(instructions, i),
               left = instruction >> OPERAND_BITS & OPERAND_MASK;
        size_t right = instruction & OPERAND_MASK;
        if (right == END_TREE) {
            counter_bit_count += ++tree_count >> counter_bit_count;
            count_votes(stack[left == POP_STACK ? top-- : left], counters, counter_bit_count);
            continue;
        }
        /* Branch-free, because a branch on the operands would be mispredicted half the time. */
        const row_bitset *right_votes = &stack[right + (right >> 1) * (top - POP_STACK)];
        top -= right >> 1;
        const row_bitset *left_votes = &stack[left + (left >> 1) * (top - POP_STACK)];
        top += 1 - (left >> 1);
        const row_bitset *goes_left = &at_or_below[instruction >> 2 * OPERAND_BITS];
        for (size_t k = 0; k < LANE_COUNT; k++)
            stack[top].lanes[k] =
                (goes_left->lanes[k] & left_votes->lanes[k]) | (~goes_left->lanes[k] & right_votes->lanes[k]);
    }
    for (size_t row = 0; row < rows->count; row++) {
        uint64_t votes = 0;
        for (size_t bit = 0; bit < counter_bit_count; bit++)
            votes |= (counters[bit].lanes[row / 128][row / 64 % 2] >> row % 64 & 1) << bit;
        scores[row] = (float)votes / (float)tree_count;
    }
}
