#include "tasks/Catalogue.h"

#include <stdexcept>

// Declares and calls the function with which a file under types/ offers its task.
#define REGISTER(task)                                                                                                 \
    const TaskType& task();                                                                                            \
    types.push_back(&(task)())

namespace strata {
namespace tasks {

static std::vector<const TaskType*> makeTypes()
{
    std::vector<const TaskType*> types;
    REGISTER(classification);
    REGISTER(multiLabel);
    REGISTER(regression);
    REGISTER(transcription);
    REGISTER(diceSegmentation);
    return types;
}

} // namespace tasks

const std::vector<const TaskType*>& taskCatalogue()
{
    static const std::vector<const TaskType*> catalogue = tasks::makeTypes();
    return catalogue;
}

const TaskType& taskWithLoss(std::string_view loss)
{
    for (const TaskType* task : taskCatalogue()) {
        if (task->traits.loss == loss)
            return *task;
    }
    throw std::logic_error("no task has the loss " + std::string(loss));
}

} // namespace strata
