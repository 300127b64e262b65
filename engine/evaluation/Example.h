#pragma once

#include "core/Batch.h"
#include "data/Dataset.h"
#include "data/Inputs.h"

namespace strata {

struct TrainedModel;

/// One sample as the network is fed it, to be looked at closely.
struct Example {
    std::string name;
    /// Of this sample alone. A file has no label.
    Batch batch;
    /// In the batch's shape. Pictures and volumes are from 0 to 1, where 1 is white.
    Tensor shown;
};

/// Throws InputError if it can no longer be read.
Example readExample(const Dataset& dataset, std::uint32_t row);

/// A sample of the user's files, which has not been read yet.
struct ListedInput {
    InputOrigin origin;
    SampleReader read;
};

/// One that cannot be listed has no name, and its reader says why.
std::vector<ListedInput> listInputs(const TrainedModel& model, const std::vector<std::filesystem::path>& paths);
/// Throws InputError.
Example readExample(const TrainedModel& model, const ListedInput& input);

struct FileExamples {
    std::vector<Example> examples;
    /// One for each input that cannot be read.
    std::vector<std::string> problems;
    /// Whether the files hold more samples than were read.
    bool hasMore = false;
};

/// Takes all that `strata-cli predict` takes, and needs nothing of the data that the model was trained on.
FileExamples readExamples(const TrainedModel& model, const std::vector<std::filesystem::path>& paths, int most,
                          const Progress& progress = {});

} // namespace strata
