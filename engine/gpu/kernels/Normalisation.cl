// Batch norm and group norm, but for their sums over the batch.

struct Normalised {
    float standard, output;
};

// `column` is a channel's place in the table. With fma, every kernel agrees on which side of a ReLU the output lies.
FUNCTION struct Normalised normalisedBy(GLOBAL float* column, int channels, float x)
{
    const float centred = x - column[Mean * channels];
    const struct Normalised value = {centred * column[InverseDeviation * channels],
                                     fma(centred, column[Factor * channels], column[Shift * channels])};
    return value;
}

KERNEL tabulateNormalisation(int count, float epsilon, ARRAY(mean), ARRAY(variance), ARRAY(scale), ARRAY(shift),
                             ARRAY(table))
{
    ITEM(c);
    OPEN(mean), OPEN(variance), OPEN(scale), OPEN(shift), OPEN(table);
    const float inverseDeviation = 1.0f / sqrt(variance[c] + epsilon);
    table[Mean * count + c] = mean[c];
    table[InverseDeviation * count + c] = inverseDeviation;
    table[Factor * count + c] = inverseDeviation * (scale ? scale[c] : 1.0f);
    table[Shift * count + c] = shift ? shift[c] : 0.0f;
}

KERNEL normalise(int count, int channels, int rectifies, ARRAY(table), ARRAY(x), ARRAY(y))
{
    ITEM(i);
    OPEN(table), OPEN(x), OPEN(y);
    const float output = normalisedBy(table + i % channels, channels, x[i]).output;
    y[i] = rectifies && output < 0.0f ? 0.0f : output;
}

KERNEL normalisationGradient(int count, int channels, int rectifies, float perRow, ARRAY(table), ARRAY(sums), ARRAY(x),
                             ARRAY(dy), ARRAY(dx))
{
    ITEM(i);
    OPEN(table), OPEN(sums), OPEN(x), OPEN(dy), OPEN(dx);
    const int c = i % channels;
    const struct Normalised value = normalisedBy(table + c, channels, x[i]);
    const float arriving = rectifies && value.output <= 0.0f ? 0.0f : dy[i];
    const float viaMoments = sums ? perRow * (sums[c] + value.standard * sums[channels + c]) : 0.0f;
    dx[i] = table[Factor * channels + c] * (arriving - viaMoments);
}

// A team has one group of one sample: a band of channels at every position. The value n of it is at INDEX.
#define FOR_EACH_IN_GROUP for (int n = member; hasItem && n < size; n += team)
#define CHANNEL (item % groups * band + n % band)
#define INDEX ((item / groups * positions + n / band) * band * groups + CHANNEL)

KERNEL groupNorm(int count, int team, int positions, int groups, int band, float epsilon, ARRAY(scale), ARRAY(shift),
                 ARRAY(x), ARRAY(y), ARRAY(moments))
{
    TEAM_ITEM(item);
    OPEN(scale), OPEN(shift), OPEN(x), OPEN(y), OPEN(moments);
    const int size = positions * band;
    float sum = 0.0f, squares = 0.0f;
    FOR_EACH_IN_GROUP
        sum += x[INDEX];
    const float mean = TEAM_SUM(sum) / size;
    FOR_EACH_IN_GROUP
        squares += (x[INDEX] - mean) * (x[INDEX] - mean);
    const float inverseDeviation = 1.0f / sqrt(TEAM_SUM(squares) / size + epsilon);
    FOR_EACH_IN_GROUP
        y[INDEX] = (x[INDEX] - mean) * inverseDeviation * scale[CHANNEL] + shift[CHANNEL];
    if (hasItem && member == 0) {
        moments[2 * item] = mean;
        moments[2 * item + 1] = inverseDeviation;
    }
}

KERNEL groupNormGradient(int count, int team, int positions, int groups, int band, ARRAY(scale), ARRAY(moments),
                         ARRAY(x), ARRAY(dy), ARRAY(dx))
{
    TEAM_ITEM(item);
    OPEN(scale), OPEN(moments), OPEN(x), OPEN(dy), OPEN(dx);
    const int size = positions * band;
    const float mean = hasItem ? moments[2 * item] : 0.0f, inverseDeviation = hasItem ? moments[2 * item + 1] : 0.0f;
    float sum = 0.0f, products = 0.0f;
    FOR_EACH_IN_GROUP {
        sum += dy[INDEX] * scale[CHANNEL];
        products += dy[INDEX] * scale[CHANNEL] * (x[INDEX] - mean) * inverseDeviation;
    }
    const float viaMean = TEAM_SUM(sum) / size;
    const float viaVariance = TEAM_SUM(products) / size;
    FOR_EACH_IN_GROUP
        dx[INDEX] = inverseDeviation *
                    (dy[INDEX] * scale[CHANNEL] - viaMean - (x[INDEX] - mean) * inverseDeviation * viaVariance);
}
