#pragma once

/// One small network as each tool prints it. It stands apart from the test, as moc cannot read these raw strings.
namespace strata::test::listings {

inline constexpr auto layers = R"({"type": "conv", "filters": 32, "kernel": 5, "bias": false}, {"type": "batch_norm"},
    {"type": "relu"}, {"type": "max_pool", "size": 2}, {"type": "flatten"}, {"type": "dense", "units": 10})";

inline constexpr auto keras2 = R"x(Model: "sequential"
_________________________________________________________________
 Layer (type)                Output Shape              Param #
=================================================================
 conv2d (Conv2D)             (None, 28, 28, 32)        800

 batch_normalization (BatchN  (None, 28, 28, 32)       128
 ormalization)

 max_pooling2d (MaxPooling2D  (None, 14, 14, 32)       0
 )

 flatten (Flatten)           (None, 6272)              0

 dense (Dense)               (None, 10)                62730

=================================================================
Total params: 63658 (248.66 KB)
Trainable params: 63594 (248.41 KB)
)x";

inline constexpr auto keras2Cut = R"x(
Layer (type)                    Output Shape         Param #     Connected to
==================================================================================
input_1 (InputLayer)            [(None, 28, 28, 1)]  0
__________________________________________________________________________________
conv2d (Conv2D)                 (None, 28, 28, 3 800         input_1[0][0]
__________________________________________________________________________________
a_long_batch_normalization_1 (B (None, 28, 28, 32)   128         conv2d[0][0]
__________________________________________________________________________________
dense (Dense)                   multiple             62730       flatten[0][0]
==================================================================================
Total params: 63,658
)x";

inline constexpr auto keras3 = R"x(
# ┏━━━━━━━━━━━━━━━━━━━━━┳━━━━━━━━━━━━━━━━━━━┳━━━━━━━━━━━━┓
# ┃ Layer (type)        ┃ Output Shape      ┃    Param # ┃
# ┡━━━━━━━━━━━━━━━━━━━━━╇━━━━━━━━━━━━━━━━━━━╇━━━━━━━━━━━━┩
# │ stem (Sequential)   │ (None, 28, 28,    │        928 │
# │                     │ 32)               │            │
# ├─────────────────────┼───────────────────┼────────────┤
# │    └ c (Conv2D)     │ (None, 28, 28,    │        800 │
# │                     │ 32)               │            │
# ├─────────────────────┼───────────────────┼────────────┤
# │    └ batch_normali… │ (None, 28, 28,    │        128 │
# │ (BatchNormalizatio… │ 32)               │            │
# ├─────────────────────┼───────────────────┼────────────┤
# │ dense (Dense)       │ (None, 10)        │     62,730 │
# └─────────────────────┴───────────────────┴────────────┘
#  Total params: 190,848 (745.50 KB)
#  Trainable params: 63,594 (248.41 KB)
#  Non-trainable params: 64 (256.00 B)
#  Optimizer params: 127,190 (496.84 KB)
)x";

inline constexpr auto torchinfo = R"x(
==========================================================================================
Layer (type:depth-idx)                   Output Shape              Param #       Mult-Adds
==========================================================================================
Net                                      [1, 10]                   --            --
├─Sequential: 1-1                        [1, 32, 14, 14]           --            --
│    └─Conv2d: 2-1                       [1, 32, 28, 28]           (800)         627,200
│    │    └─weight                                                 └─800
│    └─BatchNorm2d: 2-2                  [1, 32, 28, 28]           64            64
│    └─BatchNorm2d: 2-3                  [1, 32, 28, 28]           (recursive)   64
├─Linear: 1-2                            [1, 10]                   62,730        62,730
==========================================================================================
Total params: 63,594
)x";

inline constexpr auto torchsummary = R"x(
        Layer (type)               Output Shape         Param #
================================================================
            Conv2d-1           [-1, 32, 28, 28]             800
       BatchNorm2d-2           [-1, 32, 28, 28]              64
              ReLU-3           [-1, 32, 28, 28]               0
            Linear-4                   [-1, 10]          62,730
================================================================
Total params: 63,594
)x";

inline constexpr auto tensorFlow =
    "[<tf.Variable 'conv/kernel:0' shape=(5, 5, 1, 32) dtype=float32_ref>, "
    "<tf.Variable 'bn/gamma:0' shape=(32,) dtype=float32_ref>, <tf.Variable 'bn/beta:0' shape=(32,) "
    "dtype=float32_ref>,\n"
    "<tf.Variable 'bn/moving_mean:0' shape=(32,) dtype=float32_ref>, "
    "<tf.Variable 'bn/moving_variance:0' shape=(32,) dtype=float32_ref>, "
    "<tf.Variable 'fc/kernel:0' shape=(6272, 10) dtype=float32_ref>, <tf.Variable 'fc/bias:0' shape=(10,) "
    "dtype=float32_ref>, <tf.Variable 'beta1_power:0' shape=() dtype=float32_ref>, "
    "<tf.Variable 'fc/bias/Adam_1:0' shape=(10,) dtype=float32_ref>, "
    "<tf.Variable 'fc/bias/ExponentialMovingAverage:0' shape=(10,) dtype=float32_ref>]";

inline constexpr auto slim = R"x(Variables: name (type shape) [size]
---------
Conv/weights:0 (float32_ref 5x5x1x32) [800, bytes: 3200]
Conv/BatchNorm/beta:0 (float32_ref 32) [32, bytes: 128]
Conv/BatchNorm/gamma:0 (float32_ref 32) [32, bytes: 128]
Conv/BatchNorm/moving_mean:0 (float32_ref 32) [32, bytes: 128]
Conv/BatchNorm/moving_variance:0 (float32_ref 32) [32, bytes: 128]
fc/weights:0 (float32_ref 6272x10) [62720, bytes: 250880]
fc/biases:0 (float32_ref 10) [10, bytes: 40]
global_step:0 (int64_ref ) [1, bytes: 8]
Total size of variables: 63659
)x";

inline constexpr auto checkpoint = "[('bn/beta', [32]), ('bn/gamma', [32]), ('bn/moving_mean', [32]), "
                                   "('bn/moving_variance', [32]), ('fc/bias', [10]), ('fc/kernel', [6272, 10]), "
                                   "('stem/kernel', [5, 5, 1, 32])]";

inline constexpr auto tensorLayer = R"x(
  param   0: (5, 5, 1, 32)   (mean: 0.0005, median: 0.0003, std: 0.0175)   CNN/cnn_layer1/W_conv2d:0
  param   1: (32,)           (mean: 0.0   , median: 0.0   , std: 0.0   )   CNN/batch1/beta:0
  param 2: (32,) CNN/batch1/gamma:0
  param 3: (32,) CNN/batch1/moving_mean:0
  param 4: (32,) CNN/batch1/moving_variance:0
  param 5: (32,) CNN/batch1/CNN/batch1/moving_mean/biased:0
  param 6: () CNN/batch1/CNN/batch1/moving_mean/local_step:0
[TL]   param   7: CNN/output/W:0       (6272, 10)         float32_ref (mean: 0.0, median: 0.0, std: 0.1)
[TL]   param   8: CNN/output/b:0       (10,)              float32_ref
[TL]   num of params: 63691
[TL]   layer   0: CNN/output/Identity:0        (?, 10)            float32
)x";

inline constexpr auto bothWays = R"x(
rnn/bidirectional_rnn/fw/basic_lstm_cell/kernel:0 (5, 8)
rnn/bidirectional_rnn/fw/basic_lstm_cell/bias:0 (8,)
rnn/bidirectional_rnn/bw/basic_lstm_cell/kernel:0 (5, 8)
rnn/bidirectional_rnn/bw/basic_lstm_cell/bias:0 (8,)
)x";

inline constexpr auto bothWaysLayers = R"({"type": "lstm", "units": 2, "bidirectional": true})";

} // namespace strata::test::listings
