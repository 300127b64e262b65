// Every sum down the columns of a matrix. It uses no atomics, so the same input gives the same bits.

struct Pair {
    float first, second;
};

FUNCTION struct Pair termAt(struct Summation sum, int row, int column, GLOBAL float* x, GLOBAL float* other,
                            GLOBAL float* table)
{
    const int i = row * sum.columns + column;
    struct Pair term = {x[i], 0.0f};
    if (sum.term == TermProduct) {
        term.first *= other[row * sum.otherColumns + column % sum.otherColumns];
    } else if (sum.term == TermNegativePart) {
        term.first = other[i] * (x[i] > 0.0f ? 0.0f : x[i]);
    } else if (sum.term == TermMoments) {
        term.first -= x[column]; // So that the squares lose no digits to a large mean.
        term.second = term.first * term.first;
    } else if (sum.term == TermBatchNorm) {
        const struct Normalised value = normalisedBy(table + column, sum.columns, x[i]);
        term.first = sum.rectifies && value.output <= 0.0f ? 0.0f : other[i];
        term.second = term.first * value.standard;
    } else if (sum.term == TermGroupNorm) {
        GLOBAL float* moment = table + 2 * (row / sum.positions * sum.groups + column / (sum.columns / sum.groups));
        term.first = other[i];
        term.second = term.first * (x[i] - moment[0]) * moment[1];
    }
    return term;
}

FUNCTION void conclude(struct Summation sum, struct Pair total, int i, GLOBAL float* x, GLOBAL float* first,
                       GLOBAL float* second)
{
    total.first *= sum.factor;
    total.second *= sum.factor;
    if (sum.outcome == OutcomeMoments) {
        const float variance = total.second - total.first * total.first;
        total.first += x[i];
        total.second = variance < 0.0f ? 0.0f : variance;
    }
    first[i] = sum.outcome == OutcomeAdded ? first[i] + total.first : total.first;
    if (second)
        second[i] = sum.outcome == OutcomeAdded ? second[i] + total.second : total.second;
}

// A group takes `width` columns of one of `parts` shares of one sample's rows, with neighbouring lanes on neighbouring
// values. Several parts leave their sums in `partials`, and a second launch with `earlierParts` adds those up.
KERNEL sumColumns(struct Summation sum, int width, int parts, int earlierParts, ARRAY(x), ARRAY(other), ARRAY(table),
                  ARRAY(partials), ARRAY(first), ARRAY(second))
{
    OPEN(x), OPEN(other), OPEN(table), OPEN(partials), OPEN(first), OPEN(second);
    SHARED float firsts[GroupSize];
    SHARED float seconds[GroupSize];
    const int tiles = (sum.columns + width - 1) / width, height = GroupSize / width;
    const int column = GROUP % tiles * width + LANE % width, level = LANE / width;
    const int part = GROUP / tiles % parts, sample = GROUP / tiles / parts;
    const bool isInside = column < sum.columns && level < height;

    struct Pair total = {0.0f, 0.0f};
    if (isInside && earlierParts > 0) {
        for (int row = sample * earlierParts + level; row < (sample + 1) * earlierParts; row += height) {
            total.first += partials[2 * row * sum.columns + column];
            total.second += partials[(2 * row + 1) * sum.columns + column];
        }
    } else if (isInside) {
        for (int row = part * height + level; row < sum.rows; row += parts * height) {
            const struct Pair term = termAt(sum, sample * sum.rows + row, column, x, other, table);
            total.first += term.first;
            total.second += term.second;
        }
    }
    firsts[LANE] = total.first;
    seconds[LANE] = total.second;
    SYNCHRONISE();
    for (int levels = height; levels > 1; levels = (levels + 1) / 2) {
        const int span = (levels + 1) / 2;
        if (level + span < levels) {
            firsts[LANE] += firsts[LANE + span * width];
            seconds[LANE] += seconds[LANE + span * width];
        }
        SYNCHRONISE();
    }
    if (isInside && level == 0) {
        const struct Pair whole = {firsts[LANE], seconds[LANE]};
        if (parts > 1) {
            partials[2 * (sample * parts + part) * sum.columns + column] = whole.first;
            partials[(2 * (sample * parts + part) + 1) * sum.columns + column] = whole.second;
        } else {
            conclude(sum, whole, sample * sum.columns + column, x, first, second);
        }
    }
}
