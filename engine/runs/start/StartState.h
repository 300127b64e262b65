#pragma once

#include "data/corpus/SplitRecord.h"
#include "runs/store/History.h"
#include "runs/store/Recovery.h"

namespace strata {

class Preparation;
struct Origin;

/// Where a run begins: at step 0, or at a checkpoint of its own or of another run.
struct StartState {
    RunRecord record;
    SplitRecord splits;
    RunPosition position;
    /// No values unless a validation at that step still counts.
    Scores scores;
    History history;
    /// What the user should hear first.
    std::vector<RunMessage> messages;

    /// Whether a checkpoint holds the position, or will once the folder is written.
    bool isSaved = false;
    /// Of a fork: the state for its first checkpoint.
    Tensors stateToSave;
    /// Of a resumed run: newer checkpoints, to be set aside.
    std::vector<Recovery::Damage> damaged;
};

/// For Preparation: turns its fresh start into that of a resumed run or a fork, and brings its trainer there. It writes
/// nothing. Throws InputError.
StartState restoreStart(const Origin& origin, Preparation& preparation);

} // namespace strata
