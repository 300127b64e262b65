// Moving values, sums, and updates.

KERNEL fill(int count, float value, ARRAY(to))
{
    ITEM(i);
    OPEN(to);
    to[i] = value;
}

KERNEL repeatRow(int count, int width, int adds, ARRAY(row), ARRAY(to))
{
    ITEM(i);
    OPEN(row), OPEN(to);
    to[i] = adds ? to[i] + row[i % width] : row[i % width];
}

KERNEL copyColumns(int count, int width, int fromWidth, int toWidth, ARRAY(from), ARRAY(to))
{
    ITEM(i);
    OPEN(from), OPEN(to);
    const int row = i / width, column = i % width;
    to[row * toWidth + column] = from[row * fromWidth + column];
}

KERNEL swapAxes(int count, int first, int second, int inner, ARRAY(from), ARRAY(to))
{
    ITEM(i);
    OPEN(from), OPEN(to);
    const int run = i / inner, a = run % first, b = run / first % second, outer = run / first / second;
    to[i] = from[((outer * first + a) * second + b) * inner + i % inner];
}

KERNEL gather(int count, int sources, int results, int channels, ARRAY(table), ARRAY(from), ARRAY(to))
{
    ITEM(i);
    OPEN(table), OPEN(from), OPEN(to);
    const int row = i / channels, result = row % results;
    GLOBAL float* terms = table + results + 1;
    from += row / results * sources * channels + i % channels;
    float sum = 0.0f;
    for (int term = (int)table[result]; term < (int)table[result + 1]; ++term)
        sum += terms[2 * term + 1] * from[(int)terms[2 * term] * channels];
    to[i] = sum;
}

// A group for each tile of each matrix. The tile turns in shared memory, so that reads and writes both go along rows.
KERNEL transpose(int rows, int columns, int adds, ARRAY(from), ARRAY(to))
{
    OPEN(from), OPEN(to);
    SHARED float tile[TileSize][TileSize + 1]; // The odd width spreads a column over the memory's banks.
    const int across = (columns + TileSize - 1) / TileSize, down = (rows + TileSize - 1) / TileSize;
    const int left = GROUP % across * TileSize, top = GROUP / across % down * TileSize;
    const int matrix = GROUP / across / down * rows * columns;
    const int slow = LANE / TileSize, fast = LANE % TileSize;
    if (top + slow < rows && left + fast < columns)
        tile[slow][fast] = from[matrix + (top + slow) * columns + left + fast];
    SYNCHRONISE();
    if (top + fast < rows && left + slow < columns) {
        const int i = matrix + (left + slow) * rows + top + fast;
        to[i] = adds ? to[i] + tile[fast][slow] : tile[fast][slow];
    }
}

// To bfloat16, rounding to even.
KERNEL narrow(int count, ARRAY(from), ARRAY(to))
{
    ITEM(i);
    OPEN(from), OPEN(to);
    const unsigned bits = BITS_OF(from[i]);
    const unsigned rounded = from[i] != from[i] ? 0x7fc00000u : bits + 0x7fffu + (bits >> 16 & 1u);
    ((GLOBAL unsigned short*)to)[i] = (unsigned short)(rounded >> 16);
}

KERNEL widen(int count, ARRAY(from), ARRAY(to))
{
    ITEM(i);
    OPEN(from), OPEN(to);
    to[i] = FLOAT_OF((unsigned)((GLOBAL unsigned short*)from)[i] << 16);
}

KERNEL combine(int count, float leftFactor, ARRAY(left), float rightFactor, ARRAY(right), ARRAY(result))
{
    ITEM(i);
    OPEN(left), OPEN(right), OPEN(result);
    result[i] = leftFactor * left[i] + rightFactor * right[i];
}

KERNEL moveTowards(int count, float share, ARRAY(target), ARRAY(mean))
{
    ITEM(i);
    OPEN(target), OPEN(mean);
    mean[i] += share * (target[i] - mean[i]);
}

KERNEL multiply(int count, ARRAY(left), ARRAY(right), ARRAY(result))
{
    ITEM(i);
    OPEN(left), OPEN(right), OPEN(result);
    result[i] = left[i] * right[i];
}

KERNEL spreadOverPositions(int count, int sampleSize, int channels, float factor, ARRAY(perChannel), ARRAY(x),
                           ARRAY(result))
{
    ITEM(i);
    OPEN(perChannel), OPEN(x), OPEN(result);
    result[i] = factor * perChannel[i / sampleSize * channels + i % channels] * (x ? x[i] : 1.0f);
}

// Which means are kept tells the rule: SGD has no square, and RMSProp no mean.
KERNEL update(int count, struct Stride by, ARRAY(gradient), ARRAY(mean), ARRAY(square), ARRAY(weights))
{
    ITEM(i);
    OPEN(gradient), OPEN(mean), OPEN(square), OPEN(weights);
    const float weight = weights[i];
    const float g = by.gradientFactor * gradient[i] + by.weightDecay * weight;
    float direction = g;
    if (square) {
        if (mean)
            direction = mean[i] += by.meanShare * (g - mean[i]);
        const float power = square[i] += by.squareShare * (g * g - square[i]);
        direction /= sqrt(power) * by.unbias + by.epsilon;
    } else if (mean) {
        const float velocity = mean[i] = by.momentum * mean[i] + g;
        direction = by.nesterov ? g + by.momentum * velocity : velocity;
    }
    weights[i] = weight - (by.shrink * weight + by.rate * direction);
}
