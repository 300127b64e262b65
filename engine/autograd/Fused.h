#pragma once

#include "autograd/Operations.h"

/// What the operations share that fuse their neighbours into how they read and write.
namespace strata::ops {

Shape shapeAfter(const Variable& x, const Window& window, int channels);
/// An array for the winners of a max pool whose output is y.
Slot winnersFor(Tape& tape, const Window& window, Slot y);

/// Adds the spare that a table calls for.
FusedInputOf<Slot> withSpare(Tape& tape, FusedInputOf<Slot> reading);
/// Reads the value, or else its origin.
FusedInputOf<Slot> inputOf(Tape& tape, const Variable& x);
/// For the backward pass, in the way that keeps least until then.
FusedInputOf<Slot> keptInputOf(Tape& tape, const Variable& x);

FusedOutputOf<Slot> outputOf(Slot y, const Epilogue& epilogue, const Variable& bias = {});
/// Passes the addend its gradient, and returns that of what the epilogue was given.
Slot passBackThrough(Tape& tape, const Epilogue& epilogue, Slot y, Slot dy);
/// Has `write` record x's gradient, which takes in what x's other readers have passed back so far.
void passBackInto(Tape& tape, const Variable& x, const std::function<void(const FusedOutputOf<Slot>&)>& write);

} // namespace strata::ops
