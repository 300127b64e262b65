// Each sample's loss and the share of its answers that are right, and the gradient of the mean loss.

#define FOR_EACH_SCORE for (int c = member; hasItem && c < width; c += team)

// The logarithm of softmax's divisor for each row, or NaN if one of its scores is not finite.
KERNEL logSumExp(int count, int team, int width, ARRAY(scores), ARRAY(divisors))
{
    TEAM_ITEM(row);
    OPEN(scores), OPEN(divisors);
    float largest = -ENDLESS, sum = 0.0f;
    FOR_EACH_SCORE
        largest = fmax(largest, scores[row * width + c]);
    largest = TEAM_LARGEST(largest);
    FOR_EACH_SCORE
        sum += exp(scores[row * width + c] - largest) + 0.0f * scores[row * width + c];
    sum = TEAM_SUM(sum);
    if (hasItem && member == 0)
        divisors[row] = largest + log(sum);
}

KERNEL crossEntropy(int count, int team, int width, float smoothing, ARRAY(classWeights), ARRAY(scores),
                    ARRAY(divisors), ARRAY(labels), ARRAY(results), ARRAY(gradient))
{
    TEAM_ITEM(sample);
    OPEN(classWeights), OPEN(scores), OPEN(divisors), OPEN(labels), OPEN(results), OPEN(gradient);
    const int label = hasItem ? (int)labels[sample] : 0;
    const float weight = classWeights ? classWeights[label] : 1.0f;
    const float own = hasItem ? scores[sample * width + label] : 0.0f, divisor = hasItem ? divisors[sample] : 0.0f;
    float sum = 0.0f, rivals = 0.0f;
    FOR_EACH_SCORE {
        const float score = scores[sample * width + c];
        sum += score;
        rivals += score > own || (score == own && c < label) ? 1.0f : 0.0f;
        const float target = smoothing / width + (c == label ? 1.0f - smoothing : 0.0f);
        if (gradient)
            gradient[sample * width + c] = weight / count * (exp(score - divisor) - target);
    }
    const float loss = divisor - (1.0f - smoothing) * own - smoothing * TEAM_SUM(sum) / width;
    rivals = TEAM_SUM(rivals);
    if (hasItem && member == 0) {
        results[2 * sample] = weight * loss;
        results[2 * sample + 1] = rivals == 0.0f && loss == loss ? 1.0f : 0.0f;
    }
}

// The sums of a loss over pixels come in threes. The first are the counted pixels, their cross-entropies and the right
// ones. With Dice, those of each class follow: of p * t, of p and of t. A team makes one triple of one strip of pixels.
KERNEL pixelSums(int count, int team, int pixels, int classes, int strips, int triples, float smoothing,
                 ARRAY(classWeights), ARRAY(scores), ARRAY(divisors), ARRAY(labels), ARRAY(sums))
{
    TEAM_ITEM(item);
    OPEN(classWeights), OPEN(scores), OPEN(divisors), OPEN(labels), OPEN(sums);
    const int own = item % triples - 1, strip = item / triples % strips, sample = item / triples / strips;
    float first = 0.0f, second = 0.0f, third = 0.0f;
    for (int at = strip * team + member; hasItem && at < pixels; at += strips * team) {
        const int pixel = sample * pixels + at, label = (int)labels[pixel];
        const float counted = label < 0 ? 0.0f : 1.0f;
        GLOBAL float* row = scores + pixel * classes;
        if (own >= 0) {
            const float probability = counted * exp(row[own] - divisors[pixel]);
            first += label == own ? probability : 0.0f;
            second += probability;
            third += label == own ? 1.0f : 0.0f;
        } else {
            float targeted = 0.0f;
            int best = 0;
            for (int c = 0; c < classes; ++c) {
                targeted += (smoothing / classes + (c == label ? 1.0f - smoothing : 0.0f)) * row[c];
                best = row[c] > row[best] ? c : best;
            }
            first += counted;
            second += (classWeights && label >= 0 ? classWeights[label] : counted) * (divisors[pixel] - targeted);
            third += best == label ? 1.0f : 0.0f;
        }
    }
    first = TEAM_SUM(first);
    second = TEAM_SUM(second);
    third = TEAM_SUM(third);
    if (hasItem && member == 0) {
        sums[3 * item] = first;
        sums[3 * item + 1] = second;
        sums[3 * item + 2] = third;
    }
}

FUNCTION float softDice(GLOBAL float* triple)
{
    return (2.0f * triple[0] + 1.0f) / (triple[1] + triple[2] + 1.0f);
}

// The derivative of 1 - Dice by the probability of the triple's class.
FUNCTION float diceSlope(GLOBAL float* triple, bool isOwnClass)
{
    return (softDice(triple) - (isOwnClass ? 2.0f : 0.0f)) / (triple[1] + triple[2] + 1.0f);
}

KERNEL pixelResults(int count, int triples, ARRAY(sums), ARRAY(results))
{
    ITEM(sample);
    OPEN(sums), OPEN(results);
    sums += 3 * triples * sample;
    float loss = sums[1] / fmax(sums[0], 1.0f);
    for (int triple = 1; triple < triples; ++triple)
        loss += (1.0f - softDice(sums + 3 * triple)) / (triples - 1);
    results[2 * sample] = loss;
    results[2 * sample + 1] = loss == loss ? sums[2] / fmax(sums[0], 1.0f) : 0.0f;
}

KERNEL pixelGradient(int count, int pixels, int classes, int triples, float smoothing, ARRAY(classWeights),
                     ARRAY(scores), ARRAY(divisors), ARRAY(labels), ARRAY(sums), ARRAY(gradient))
{
    ITEM(pixel);
    OPEN(classWeights), OPEN(scores), OPEN(divisors), OPEN(labels), OPEN(sums), OPEN(gradient);
    sums += 3 * triples * (pixel / pixels);
    scores += pixel * classes;
    const int label = (int)labels[pixel];
    if (label < 0) {
        for (int c = 0; c < classes; ++c)
            gradient[pixel * classes + c] = 0.0f;
        return;
    }
    const float weight = (classWeights ? classWeights[label] : 1.0f) / fmax(sums[0], 1.0f);
    float meanSlope = 0.0f;
    for (int c = 0; c + 1 < triples; ++c)
        meanSlope += exp(scores[c] - divisors[pixel]) * diceSlope(sums + 3 * (c + 1), c == label);
    for (int c = 0; c < classes; ++c) {
        const float probability = exp(scores[c] - divisors[pixel]);
        float slope = weight * (probability - smoothing / classes - (c == label ? 1.0f - smoothing : 0.0f));
        if (triples > 1)
            slope += probability * (diceSlope(sums + 3 * (c + 1), c == label) - meanSlope) / classes;
        gradient[pixel * classes + c] = slope / (count / pixels);
    }
}

// Binary cross-entropy, or else the squared error.
KERNEL elementLoss(int count, int team, int width, int isBinary, float smoothing, ARRAY(scores), ARRAY(targets),
                   ARRAY(results), ARRAY(gradient))
{
    TEAM_ITEM(sample);
    OPEN(scores), OPEN(targets), OPEN(results), OPEN(gradient);
    float loss = 0.0f, right = 0.0f;
    FOR_EACH_SCORE {
        const float score = scores[sample * width + c], target = targets[sample * width + c];
        float slope = 2.0f * (score - target);
        if (isBinary) {
            const float smoothed = target * (1.0f - smoothing) + 0.5f * smoothing;
            loss += fmax(score, 0.0f) - score * smoothed + log1p(exp(-fabs(score)));
            right += (score > 0.0f) == (target > 0.5f) ? 1.0f : 0.0f;
            slope = sigmoid(score) - smoothed;
        } else {
            loss += (score - target) * (score - target);
        }
        if (gradient)
            gradient[sample * width + c] = slope / ((float)count * width);
    }
    loss = TEAM_SUM(loss);
    right = TEAM_SUM(right);
    if (hasItem && member == 0) {
        results[2 * sample] = loss / width;
        results[2 * sample + 1] = right / width;
    }
}

// CTC's states are the text's characters with a blank before, between and after them. Probabilities are kept as
// logarithms. `paths` is [samples, 2 directions, steps, 2 * steps + 1].

#define IMPOSSIBLE (-1e30f) // Finite, so that differences of it are not NaN.

FUNCTION int classOfState(GLOBAL float* label, int state)
{
    return state % 2 == 0 ? 0 : (int)label[LabelHeader + state / 2];
}

FUNCTION float sumOfLogarithms(float a, float b, float c)
{
    const float largest = fmax(a, fmax(b, c));
    return largest + log(exp(a - largest) + exp(b - largest) + exp(c - largest));
}

// A group for each direction of each sample sums the paths from its own end up to each state of each step.
KERNEL ctcPaths(int directions, int allSteps, int classes, ARRAY(scores), ARRAY(divisors), ARRAY(labels), ARRAY(paths),
                ARRAY(results))
{
    OPEN(scores), OPEN(divisors), OPEN(labels), OPEN(paths), OPEN(results);
    const int sample = GROUP / directions, isBackward = GROUP % directions, side = isBackward ? 1 : -1;
    GLOBAL float* label = labels + sample * (LabelHeader + allSteps);
    const int steps = (int)label[0], states = 2 * (int)label[1] + 1, rowSize = 2 * allSteps + 1;
    scores += sample * allSteps * classes;
    divisors += sample * allSteps;
    paths += (2 * sample + isBackward) * allSteps * rowSize;

    for (int turn = 0; turn < steps; ++turn) {
        const int t = isBackward ? steps - 1 - turn : turn;
        for (int state = LANE; state < states; state += GroupSize) {
            const int own = classOfState(label, state), fromEnd = isBackward ? states - 1 - state : state;
            float reaching = fromEnd < 2 ? 0.0f : IMPOSSIBLE;
            if (turn > 0) {
                GLOBAL float* before = paths + (t + side) * rowSize + state;
                const bool skipsBlank = fromEnd >= 2 && own != classOfState(label, state + 2 * side);
                reaching = sumOfLogarithms(before[0], fromEnd >= 1 ? before[side] : IMPOSSIBLE,
                                           skipsBlank ? before[2 * side] : IMPOSSIBLE);
            }
            paths[t * rowSize + state] = reaching + (scores[t * classes + own] - divisors[t]);
        }
        SYNCHRONISE();
    }

    if (LANE == 0 && !isBackward) {
        GLOBAL float* last = paths + (steps - 1) * rowSize + states - 1;
        float loss = -sumOfLogarithms(last[0], states > 1 ? last[-1] : IMPOSSIBLE, IMPOSSIBLE);
        loss = loss > -0.5f * IMPOSSIBLE ? ENDLESS : loss;
        for (int t = 0; t < allSteps; ++t)
            loss += 0.0f * divisors[t]; // A score that is not finite shows, wherever it is.
        results[2 * sample] = loss;
        results[2 * sample + 1] = 0.0f;
    }
}

// The gradient at each step is its softmax, less each class's share of the paths that spell the text.
KERNEL ctcGradient(int count, int allSteps, int classes, float factor, ARRAY(scores), ARRAY(divisors), ARRAY(labels),
                   ARRAY(paths), ARRAY(results), ARRAY(gradient))
{
    ITEM(i);
    OPEN(scores), OPEN(divisors), OPEN(labels), OPEN(paths), OPEN(results), OPEN(gradient);
    const int c = i % classes, t = i / classes % allSteps, sample = i / classes / allSteps, rowSize = 2 * allSteps + 1;
    GLOBAL float* label = labels + sample * (LabelHeader + allSteps);
    if (t >= (int)label[0]) {
        gradient[i] = 0.0f;
        return;
    }
    GLOBAL float* forward = paths + (2 * sample * allSteps + t) * rowSize;
    GLOBAL float* backward = forward + allSteps * rowSize;
    const float emitted = scores[i] - divisors[i / classes]; // Both directions have counted it.
    const int states = 2 * (int)label[1] + 1;
    float share = 0.0f;
    for (int state = c == 0 ? 0 : 1; state < states; state += 2) {
        if (classOfState(label, state) == c)
            share += exp(forward[state] + backward[state] + results[2 * sample] - emitted);
    }
    gradient[i] = factor * (exp(emitted) - share);
}
