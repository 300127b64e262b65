// Layers that treat values one by one.

// Passes a NaN on, as all of these must, or a run that has diverged would not show it.
FUNCTION float limited(float x, float low, float high)
{
    return x < low ? low : x > high ? high : x;
}

FUNCTION float between(float x, float low, float high)
{
    return x > low && x < high ? 1.0f : 0.0f;
}

FUNCTION float hardSigmoid(float x)
{
    return limited(x + 3.0f, 0.0f, 6.0f) / 6.0f;
}

FUNCTION float normalShareBelow(float x)
{
    return 0.5f * (1.0f + erf(0.70710678f * x));
}

FUNCTION float softplus(float x)
{
    return fmax(x, 0.0f) + log1p(exp(-fabs(x)));
}

// This is (1 + tanh(u)) / 2 of GELU's approximation, written as sigmoid(2u).
FUNCTION float geluGate(float x)
{
    return sigmoid(1.5957691f * (x + 0.044715f * x * x * x));
}

FUNCTION float activated(int kind, float parameter, float x)
{
    switch (kind) {
    case Relu: return x < 0.0f ? 0.0f : x;
    case Relu6: return limited(x, 0.0f, 6.0f);
    case LeakyRelu: return x > 0.0f ? x : parameter * x;
    case Sigmoid: return sigmoid(x);
    // A device may divide less exactly than the host, and the gradient goes by whether this is 1.
    case HardSigmoid: return x >= 3.0f ? 1.0f : hardSigmoid(x);
    case Tanh: return tanh(x);
    case Gelu: return x * normalShareBelow(x);
    case Silu: return x * sigmoid(x);
    case Elu: return x > 0.0f ? x : parameter * expm1(x);
    case Softplus: return softplus(x);
    case Mish: return x * tanh(softplus(x));
    case GeluTanh: return x * geluGate(x);
    case Erf: return erf(x);
    case Exp: return exp(x);
    case Abs: return fabs(x);
    case Power: return pow(x, parameter);
    default: return x * hardSigmoid(x);
    }
}

FUNCTION float slopeAt(int kind, float parameter, float kept)
{
    switch (kind) {
    case Relu: return kept > 0.0f ? 1.0f : 0.0f;
    case Relu6: return between(kept, 0.0f, 6.0f);
    case LeakyRelu: return kept > 0.0f ? 1.0f : parameter;
    case Sigmoid: return kept * (1.0f - kept);
    case HardSigmoid: return between(kept, 0.0f, 1.0f) / 6.0f;
    case Tanh: return 1.0f - kept * kept;
    case Gelu: return normalShareBelow(kept) + 0.39894228f * kept * exp(-0.5f * kept * kept);
    case Silu: return sigmoid(kept) * (1.0f + kept * sigmoid(-kept));
    case Elu: return kept > 0.0f ? 1.0f : kept + parameter;
    case Softplus: return sigmoid(kept);
    case Mish: {
        const float gate = tanh(softplus(kept));
        return gate + kept * sigmoid(kept) * (1.0f - gate * gate);
    }
    case GeluTanh: {
        const float gate = geluGate(kept);
        return gate * (1.0f + (1.0f - gate) * 1.5957691f * (kept + 0.134145f * kept * kept * kept));
    }
    case Erf: return 1.1283792f * exp(-kept * kept);
    case Exp: return kept;
    case Abs: return kept > 0.0f ? 1.0f : kept < 0.0f ? -1.0f : 0.0f;
    case Power: return parameter == 0.0f ? 0.0f : parameter * pow(kept, parameter - 1.0f);
    default: return hardSigmoid(kept) + kept * between(kept, -3.0f, 3.0f) / 6.0f;
    }
}

KERNEL activate(int count, int kind, float parameter, ARRAY(x), ARRAY(y))
{
    ITEM(i);
    OPEN(x), OPEN(y);
    y[i] = activated(kind, parameter, x[i]);
}

KERNEL activationGradient(int count, int kind, float parameter, ARRAY(kept), ARRAY(dy), ARRAY(dx))
{
    ITEM(i);
    OPEN(kept), OPEN(dy), OPEN(dx);
    dx[i] = dy[i] * slopeAt(kind, parameter, kept[i]);
}

// With x for `from` this is PReLU, and with dy its gradient.
KERNEL scaleNegativeSide(int count, int channels, ARRAY(slopes), ARRAY(x), ARRAY(from), ARRAY(to))
{
    ITEM(i);
    OPEN(slopes), OPEN(x), OPEN(from), OPEN(to);
    to[i] = from[i] * (x[i] > 0.0f ? 1.0f : slopes[i % channels]);
}

FUNCTION unsigned scrambled(unsigned bits)
{
    bits = (bits ^ (bits >> 16)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15)) * 0x846ca68bu;
    return bits ^ (bits >> 16);
}

KERNEL dropOut(int count, unsigned threshold, unsigned low, unsigned high, float gain, ARRAY(x), ARRAY(y))
{
    ITEM(i);
    OPEN(x), OPEN(y);
    y[i] = x[i] * (scrambled(scrambled((unsigned)i + low) ^ high) < threshold ? 0.0f : gain);
}

KERNEL lstmStep(int count, int units, ARRAY(gates), ARRAY(cellBefore), ARRAY(cell), ARRAY(y))
{
    ITEM(i);
    OPEN(gates), OPEN(cellBefore), OPEN(cell), OPEN(y);
    GLOBAL float* gate = gates + i / units * 4 * units + i % units;
    const float input = gate[0] = sigmoid(gate[0]);
    const float forget = gate[units] = sigmoid(gate[units]);
    const float candidate = gate[2 * units] = tanh(gate[2 * units]);
    const float output = gate[3 * units] = sigmoid(gate[3 * units]);
    const float memory = cell[i] = input * candidate + (cellBefore ? forget * cellBefore[i] : 0.0f);
    y[i] = output * tanh(memory);
}

KERNEL lstmStepGradient(int count, int units, ARRAY(gates), ARRAY(cellBefore), ARRAY(cell), ARRAY(dy), ARRAY(dCell))
{
    ITEM(i);
    OPEN(gates), OPEN(cellBefore), OPEN(cell), OPEN(dy), OPEN(dCell);
    GLOBAL float* gate = gates + i / units * 4 * units + i % units;
    const float input = gate[0], forget = gate[units], candidate = gate[2 * units], output = gate[3 * units];
    const float shown = tanh(cell[i]);
    const float dMemory = dCell[i] + dy[i] * output * (1.0f - shown * shown);
    gate[0] = dMemory * candidate * input * (1.0f - input);
    gate[units] = cellBefore ? dMemory * cellBefore[i] * forget * (1.0f - forget) : 0.0f;
    gate[2 * units] = dMemory * input * (1.0f - candidate * candidate);
    gate[3 * units] = dy[i] * shown * output * (1.0f - output);
    dCell[i] = dMemory * forget;
}

KERNEL gruStep(int count, int units, ARRAY(gates), ARRAY(fromState), ARRAY(before), ARRAY(y))
{
    ITEM(i);
    OPEN(gates), OPEN(fromState), OPEN(before), OPEN(y);
    GLOBAL float* gate = gates + i / units * 3 * units + i % units;
    GLOBAL float* recalled = fromState + i / units * 3 * units + i % units;
    const float reset = gate[0] = sigmoid(gate[0] + recalled[0]);
    const float update = gate[units] = sigmoid(gate[units] + recalled[units]);
    const float candidate = gate[2 * units] = tanh(gate[2 * units] + reset * recalled[2 * units]);
    y[i] = candidate * (1.0f - update) + (before ? update * before[i] : 0.0f);
}

KERNEL gruStepGradient(int count, int units, ARRAY(gates), ARRAY(fromState), ARRAY(before), ARRAY(dy), ARRAY(dBefore))
{
    ITEM(i);
    OPEN(gates), OPEN(fromState), OPEN(before), OPEN(dy), OPEN(dBefore);
    GLOBAL float* gate = gates + i / units * 3 * units + i % units;
    GLOBAL float* recalled = fromState + i / units * 3 * units + i % units;
    const float reset = gate[0], update = gate[units], candidate = gate[2 * units];
    const float dCandidate = gate[2 * units] = dy[i] * (1.0f - update) * (1.0f - candidate * candidate);
    gate[0] = recalled[0] = dCandidate * recalled[2 * units] * reset * (1.0f - reset);
    gate[units] = recalled[units] = dy[i] * ((before ? before[i] : 0.0f) - candidate) * update * (1.0f - update);
    recalled[2 * units] = dCandidate * reset;
    if (before)
        dBefore[i] += dy[i] * update;
}

KERNEL softmax(int count, int team, int width, ARRAY(x), ARRAY(y))
{
    TEAM_ITEM(row);
    OPEN(x), OPEN(y);
    const int begin = row * width + member, end = hasItem ? (row + 1) * width : 0;
    float largest = -ENDLESS, sum = 0.0f;
    for (int i = begin; i < end; i += team)
        largest = fmax(largest, x[i]);
    largest = TEAM_LARGEST(largest);
    for (int i = begin; i < end; i += team)
        sum += exp(x[i] - largest);
    sum = TEAM_SUM(sum);
    for (int i = begin; i < end; i += team)
        y[i] = exp(x[i] - largest) / sum;
}

KERNEL softmaxGradient(int count, int team, int width, ARRAY(y), ARRAY(dy), ARRAY(dx))
{
    TEAM_ITEM(row);
    OPEN(y), OPEN(dy), OPEN(dx);
    const int begin = row * width + member, end = hasItem ? (row + 1) * width : 0;
    float expected = 0.0f;
    for (int i = begin; i < end; i += team)
        expected += y[i] * dy[i];
    expected = TEAM_SUM(expected);
    for (int i = begin; i < end; i += team)
        dx[i] = y[i] * (dy[i] - expected);
}
