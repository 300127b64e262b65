// Read by the host's compiler and by the device's, so it is plain C.

enum { GroupSize = 256, TileSize = 16 };

struct Axis {
    int input, output, size, stride, dilation, before;
};

/// A window on any number of axes, as one on a volume.
struct Windows {
    struct Axis depth, height, width;
    int channels;
    /// A row of patches is [channels / groupChannels, taps, groupChannels].
    int groupChannels;
};

/// What a window makes of each channel's cells.
enum Slide { SlideLargest, SlideAverage, SlideWeighted };

/// What sumColumns adds up. Some terms are a pair.
enum Term {
    TermValue,        // x
    TermProduct,      // x * other
    TermNegativePart, // min(x, 0) * other
    TermMoments,      // x's distance from the first row, and its square
    TermBatchNorm,    // other, where a ReLU lets it through, and that times the normalised x
    TermGroupNorm     // other, and that times the normalised x
};

/// What becomes of the sums.
enum Outcome { OutcomeSet, OutcomeAdded, OutcomeMoments };

/// Over the rows of [samples, rows, columns].
struct Summation {
    int term, outcome;
    int samples, rows, columns;
    /// The columns of `other`, which repeat if they are fewer.
    int otherColumns;
    float factor;
    int rectifies;
    int positions, groups;
};

/// An Update, worked out as far as it is the same for every weight.
struct Stride {
    float gradientFactor, weightDecay, shrink;
    float rate, momentum;
    float meanShare, squareShare, unbias, epsilon;
    int nesterov;
};
