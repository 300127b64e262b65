// Sliding windows. A thread has one channel of one cell, so neighbours read neighbours. Gradients gather from the
// windows over a cell, where scattering from each window would need atomics.

struct Place {
    int sample, z, y, x;
};

FUNCTION struct Place placeOf(int cell, int depth, int height, int width)
{
    const struct Place place = {cell / width / height / depth, cell / width / height % depth, cell / width % height,
                                cell % width};
    return place;
}

#define OUTPUT_PLACE(cell) placeOf(cell, w.depth.output, w.height.output, w.width.output)
#define INPUT_PLACE(cell) placeOf(cell, w.depth.input, w.height.input, w.width.input)
#define TAPS (w.depth.size * w.height.size * w.width.size)
#define FOR_EACH_TAP                                                                                                   \
    for (int tap = 0, dz = 0; dz < w.depth.size; ++dz)                                                                 \
        for (int dy = 0; dy < w.height.size; ++dy)                                                                     \
            for (int dx = 0; dx < w.width.size; ++dx, ++tap)

// The next two take an index one axis further. A negative one, for padding or for no window, stays negative.

FUNCTION int under(int outer, struct Axis axis, int output, int tap)
{
    const int input = output * axis.stride - axis.before + tap * axis.dilation;
    return outer >= 0 && input >= 0 && input < axis.input ? outer * axis.input + input : -1;
}

FUNCTION int over(int outer, struct Axis axis, int input, int tap)
{
    const int start = input + axis.before - tap * axis.dilation;
    const int output = axis.stride == 1 ? start : start / axis.stride;
    return outer >= 0 && start >= 0 && output * axis.stride == start && output < axis.output
               ? outer * axis.output + output
               : -1;
}

// The input cell under this tap of the window at a place, and the window that has this tap over the cell at a place.
#define CELL_UNDER(at) under(under(under(at.sample, w.depth, at.z, dz), w.height, at.y, dy), w.width, at.x, dx)
#define WINDOW_OVER(at) over(over(over(at.sample, w.depth, at.z, dz), w.height, at.y, dy), w.width, at.x, dx)

FUNCTION int coveredOn(struct Axis axis, int output)
{
    const int start = output * axis.stride - axis.before;
    return min(start + axis.size, axis.input) - max(start, 0);
}

FUNCTION float cellsIn(struct Windows w, struct Place window)
{
    return (float)(coveredOn(w.depth, window.z) * coveredOn(w.height, window.y) * coveredOn(w.width, window.x));
}

// A pool or a depthwise convolution. `extra` takes the winning taps, or gives weights as [taps, channels].
KERNEL slide(int count, struct Windows w, int kind, ARRAY(from), ARRAY(extra), ARRAY(to))
{
    ITEM(i);
    OPEN(from), OPEN(extra), OPEN(to);
    const int c = i % w.channels;
    const struct Place place = OUTPUT_PLACE(i / w.channels);
    float result = 0.0f;
    int winner = -1;
    FOR_EACH_TAP {
        const int cell = CELL_UNDER(place);
        if (cell < 0)
            continue;
        const float value = from[cell * w.channels + c];
        if (kind != SlideLargest) {
            result += kind == SlideWeighted ? value * extra[tap * w.channels + c] : value;
        } else if (winner < 0 || value > result || value != value) { // A NaN wins and stays.
            result = value;
            winner = tap;
        }
    }
    to[i] = kind == SlideAverage ? result / cellsIn(w, place) : result;
    if (kind == SlideLargest && extra)
        extra[i] = (float)winner;
}

KERNEL slideGradient(int count, struct Windows w, int kind, ARRAY(from), ARRAY(extra), ARRAY(to))
{
    ITEM(i);
    OPEN(from), OPEN(extra), OPEN(to);
    const int c = i % w.channels;
    const struct Place place = INPUT_PLACE(i / w.channels);
    float sum = 0.0f;
    FOR_EACH_TAP {
        const int window = WINDOW_OVER(place);
        if (window < 0)
            continue;
        const float arriving = from[window * w.channels + c];
        if (kind == SlideLargest)
            sum += extra[window * w.channels + c] == (float)tap ? arriving : 0.0f;
        else if (kind == SlideWeighted)
            sum += arriving * extra[tap * w.channels + c];
        else
            sum += arriving / cellsIn(w, OUTPUT_PLACE(window));
    }
    to[i] = sum;
}

// Where channel c of the first tap lies in a row of patches.
FUNCTION int patchColumn(struct Windows w, int c)
{
    return c / w.groupChannels * TAPS * w.groupChannels + c % w.groupChannels;
}

// Lays windows out as rows, from `firstRow` on, which makes a convolution a product.
KERNEL unfold(int count, struct Windows w, int firstRow, ARRAY(x), ARRAY(patches))
{
    ITEM(i);
    OPEN(x), OPEN(patches);
    const int row = i / w.channels, c = i % w.channels;
    const struct Place place = OUTPUT_PLACE(firstRow + row);
    patches += row * TAPS * w.channels + patchColumn(w, c);
    FOR_EACH_TAP {
        const int cell = CELL_UNDER(place);
        patches[tap * w.groupChannels] = cell < 0 ? 0.0f : x[cell * w.channels + c];
    }
}

// The gradient of unfold, for the values of x from `firstValue` on. It adds to those before `freshValue`, which
// earlier rows have reached, and sets the others.
KERNEL fold(int count, struct Windows w, int firstRow, int rows, int firstValue, int freshValue, ARRAY(patches),
            ARRAY(x))
{
    ITEM(item);
    OPEN(patches), OPEN(x);
    const int i = firstValue + item;
    const struct Place place = INPUT_PLACE(i / w.channels);
    patches += patchColumn(w, i % w.channels);
    float sum = i < freshValue ? x[i] : 0.0f;
    FOR_EACH_TAP {
        const int row = WINDOW_OVER(place) - firstRow;
        if (row >= 0 && row < rows)
            sum += patches[row * TAPS * w.channels + tap * w.groupChannels];
    }
    x[i] = sum;
}
