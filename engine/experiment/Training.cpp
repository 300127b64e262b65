#include "experiment/Training.h"

#include "core/Error.h"
#include "core/Text.h"
#include "settings/SettingKinds.h"
#include "tasks/Catalogue.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

namespace strata {
namespace {

using namespace setting;

constexpr double mostSteps = 1e12;

Schema optimizer(std::string type, std::string title, std::string help, std::vector<Setting> settings)
{
    settings.push_back(number("weight_decay", "Weight decay", 0.0, notNegative,
                              "Pulls every trainable value towards 0, biases and norms too."));
    return {std::move(type), std::move(title), std::move(help), std::move(settings)};
}

Schema schedule(std::string type, std::string title, std::string help, std::vector<Setting> settings)
{
    settings.push_back(integer("warmup", "Warm-up steps", std::int64_t{0}, {.low = 0, .high = mostSteps},
                               "The rate rises in a line over this many first steps."));
    return {std::move(type), std::move(title), std::move(help), std::move(settings)};
}

void addScheduleProblems(const Settings& schedule, std::vector<TrainingProblem>& problems)
{
    if (schedule.type() != "piecewise")
        return;
    const std::vector<double> boundaries = schedule.numbers("boundaries");
    const std::size_t values = schedule.numbers("values").size();
    if (values != boundaries.size() + 1)
        problems.push_back(
            {"learning_rate.values",
             fmt::format("With {}, it takes {}, not {}.", counted(std::ssize(boundaries), "boundary", "boundaries"),
                         counted(std::ssize(boundaries) + 1, "rate"), values)});
    if (std::ranges::adjacent_find(boundaries, std::greater_equal<>()) != boundaries.end())
        problems.push_back({"learning_rate.boundaries", "Each boundary must be above the one before."});
}

Setting lossSetting()
{
    std::vector<std::string> losses;
    std::string help;
    for (const TaskType* task : taskCatalogue()) {
        help += fmt::format("{}{} {}", losses.empty() ? "" : ", ", task->traits.loss, task->traits.help);
        losses.push_back(task->traits.loss);
    }
    return choice("loss", "Loss", losses, help + '.');
}

bool keepsEveryPixel(const Plan& plan)
{
    return plan.output.size() > 2 && plan.input.size() == plan.output.size() &&
           std::equal(plan.output.begin(), plan.output.end() - 1, plan.input.begin());
}

void addLossProblems(const Training& training, const Plan& plan, std::vector<TrainingProblem>& problems)
{
    const Shape& output = plan.output;
    const TaskType& task = training.task(plan);
    if (!training.settings.numbers("class_weights").empty() && !task.reads("class_weights"))
        problems.push_back({"class_weights", "Class weights need the cross_entropy loss."});
    if (training.settings.number("label_smoothing") > 0 && !task.reads("label_smoothing"))
        problems.push_back({"label_smoothing", "Label smoothing needs one of the two cross-entropy losses."});
    if (task.takes(LabelKind::Masks) && output.size() > 2 && !keepsEveryPixel(plan))
        problems.push_back(
            {"loss", fmt::format("{} needs scores for every pixel, but the model turns {} into {}. End it "
                                 "at the input's size, as upsample can.",
                                 task.traits.loss, formatShape(plan.input), formatShape(output))});
    else if (!output.empty())
        std::ranges::copy(task.check(output, training.settings), std::back_inserter(problems));
}

/// A loss that takes logits applies one function, so it can take the place of that function and of no other.
void addActivationProblems(const Training& training, const Plan& plan, std::vector<TrainingProblem>& problems)
{
    const std::string& loss = training.settings.text("loss");
    const std::string_view applied = training.task().traits.activation;
    for (const OutputActivation& last : plan.outputActivations) {
        if (last.type != applied)
            problems.push_back(
                {"loss", fmt::format("{0} applies a {1}, but the model's layer \"{2}\" has applied a {3} already. "
                                     "Remove that layer or make it a {1}, or choose another loss.",
                                     loss, applied, last.path, last.type)});
        else if (!last.obstacle.empty())
            problems.push_back(
                {"loss", fmt::format("{0} applies a {1} to the output, but the model's layer \"{2}\" has applied one "
                                     "before \"{3}\". Remove \"{2}\", or make it the last layer and the only {1}.",
                                     loss, applied, last.path, last.obstacle)});
    }
}

} // namespace

const Schema& trainingSchema()
{
    static const Schema schema{
        "training",
        "Training",
        "How the model is trained.",
        {lossSetting(),
         integer("batch_size", "Batch size", std::int64_t{32}, {.low = 1, .high = 1'000'000}, "Samples in a step."),
         integer("epochs", "Epochs", {}, {.low = 0, .high = 1e8}, "End after this many passes over the data."),
         integer("steps", "Steps", {}, {.low = 0, .high = mostSteps}, "End after this many updates."),
         integer("seed", "Seed", std::int64_t{1}, notNegative,
                 "Decides the initial weights, the order, augmentation and dropout."),
         flag("shuffle", "Shuffle", true, "Draw a new order of the samples for each epoch."),
         make(SettingKind::Path, "init", "Starting weights", {}, {}, "A run or a safetensors file to start from."),
         make(SettingKind::Texts, "init_paths", "Moved layers", {}, {},
              "For each layer or block that has another path in the starting weights, \"its path/its path there\". "
              "The editor keeps this list as layers are renamed, grouped and moved."),
         integer("checkpoint_every", "Checkpoint every", {}, {.low = 1, .high = mostSteps},
                 "In steps. By default after each epoch, and at least every five minutes."),
         choice("keep_checkpoints", "Keep checkpoints", {"recent", "all"}, "recent keeps the best and the last three."),
         integer("validate_every", "Validate every", {}, {.low = 1, .high = mostSteps},
                 "In steps. A run also validates after each epoch."),
         integer("patience", "Patience", {}, {.low = 1, .high = 1'000'000},
                 "End early after this many validations in a row that are no better than the best."),
         number("target_loss", "Target loss", {}, notNegative,
                "End early once the validation loss, or without one an epoch's training loss, is this low."),
         number("clip_norm", "Clip norm", {}, positive, "The largest norm of all gradients together."),
         number("weight_average", "Weight average", {}, belowOne,
                "Keep a moving average of the weights with this decay, such as 0.999, and validate it too."),
         flag("recalibrate", "Recalibrate", true,
              "Score and save with batch-norm statistics that are measured afresh, not with their moving averages."),
         number("label_smoothing", "Label smoothing", 0.0, belowOne,
                "The share of each label that is spread evenly over all classes."),
         make(SettingKind::Numbers, "class_weights", "Class weights", {}, notNegative,
              "One for each output. A sample's loss is multiplied by that of its class."),
         integer("top_k", "Top k", std::int64_t{5}, {.low = 2, .high = 1'000'000},
                 "With more classes than this, also report how often the label is among the k best."),
         integer("beam_width", "Beam width", std::int64_t{1}, {.low = 1, .high = 1000},
                 "Texts kept in the running while a line is decoded. 1 decodes greedily."),
         choice("precision", "Precision", {"fp32", "mixed", "tf32"},
                "mixed computes in 16 bits, and tf32 in NVIDIA's 19. A device that cannot says so and uses fp32."),
         integer("feature_cache", "Feature cache", std::int64_t{2048}, {.low = 0, .high = 1e9},
                 "MiB for the outputs of the frozen layers at the model's start. If all fit, those layers run once."),
         flag("rewrites", "Rewrites", true, "Fuse and fold layers for speed. It changes results only by rounding."),
         flag("monitoring", "Monitoring", true, "Record histograms and layer times, and look for common faults.")}};
    return schema;
}

const std::vector<Schema>& optimizerCatalogue()
{
    static const Setting epsilon = number("epsilon", "Epsilon", 1e-8, positive, "Keeps the divisor above 0.");
    static const std::vector<Setting> adam = {
        number("beta1", "Beta 1", 0.9, belowOne, "The decay of the gradient's running mean."),
        number("beta2", "Beta 2", 0.999, belowOne, "The decay of the squared gradient's running mean."), epsilon};
    static const std::vector<Schema> catalogue = {
        optimizer("sgd", "SGD", "Steps against the gradient.",
                  {number("momentum", "Momentum", 0.0, belowOne, "The share of the last step that carries over."),
                   flag("nesterov", "Nesterov", false, "Look ahead along the momentum.")}),
        optimizer("adam", "Adam", "Scales each value's step by the size of its recent gradients.", adam),
        optimizer("adamw", "AdamW", "Adam, with weight decay applied apart from the gradient.", adam),
        optimizer(
            "rmsprop", "RMSprop", "Divides the gradient by its recent root mean square.",
            {number("decay", "Decay", 0.99, belowOne, "The decay of the squared gradient's running mean."), epsilon})};
    return catalogue;
}

const std::vector<Schema>& scheduleCatalogue()
{
    static const Setting initial = required(number("initial", "Initial rate", 0.001, notNegative, "At the start."));
    static const Setting last = number("final", "Final rate", 0.0, notNegative, "At the end of the run.");
    static const Setting unit = choice("unit", "Unit", {"step", "epoch"}, "What the schedule counts in.");
    constexpr Range share{.low = 0, .high = 1, .excludesLow = true, .excludesHigh = true};
    static const std::vector<Schema> catalogue = {
        schedule("constant", "Constant", "One rate throughout.",
                 {required(number("value", "Rate", 0.001, notNegative, "The learning rate."))}),
        schedule("piecewise", "Piecewise", "A constant rate up to each boundary.",
                 {required(make(SettingKind::Numbers, "boundaries", "Boundaries", std::vector{1000.0}, notNegative,
                                "The last step or epoch of each rate but the final one.")),
                  required(make(SettingKind::Numbers, "values", "Rates", std::vector{0.001, 0.0001}, notNegative,
                                "One more than there are boundaries.")),
                  unit}),
        schedule("exponential", "Exponential", "Falls by a factor at a steady pace.",
                 {initial, required(number("rate", "Factor", 0.5, positive, "What the rate is multiplied by.")),
                  required(number("every", "Every", 1000.0, positive, "The steps or epochs that one factor takes.")),
                  unit, flag("staircase", "Staircase", false, "Fall in jumps rather than smoothly.")}),
        schedule("cosine", "Cosine", "Falls along half a cosine over the run.", {initial, last}),
        schedule("one_cycle", "One cycle", "Rises from a 25th of the peak and falls again, each along half a cosine.",
                 {required(number("peak", "Peak rate", 0.01, notNegative, "The highest rate.")),
                  number("rise", "Rise", 0.3, share, "The share of the run before the peak."), last}),
        schedule("plateau", "On plateau", "Is cut whenever the validation loss stops falling.",
                 {initial, number("factor", "Factor", 0.1, share, "What each cut multiplies the rate by."),
                  integer("patience", "Patience", std::int64_t{2}, {.low = 0, .high = 1'000'000},
                          "Epochs without a new lowest loss that pass before the next one brings a cut."),
                  number("minimum", "Minimum rate", 0.0, notNegative, "No cut goes below this.")})};
    return catalogue;
}

const TaskType& Training::task() const
{
    return taskWithLoss(settings.text("loss"));
}

const TaskType& Training::task(const Plan& plan) const
{
    // A model with nothing to learn yet is rather the start of a classifier.
    return keepsEveryPixel(plan) && !plan.tensors.empty() ? task().forOutput(plan.output) : task();
}

int Training::optimizerSlots() const
{
    if (optimizer.type() == "sgd")
        return optimizer.number("momentum") > 0 ? 1 : 0;
    return optimizer.type() == "rmsprop" ? 1 : 2;
}

RunLength runLength(const Training& training, std::int64_t trainingSamples)
{
    const Settings& settings = training.settings;
    RunLength length{.stepsPerEpoch =
                         std::max<std::int64_t>(ceilDivide<std::int64_t>(trainingSamples, training.batchSize()), 1)};
    if (settings.has("epochs"))
        length.steps = settings.integer("epochs") * length.stepsPerEpoch;
    if (settings.has("steps") && (!settings.has("epochs") || settings.integer("steps") < length.steps))
        length.steps = settings.integer("steps");
    return length;
}

std::vector<TrainingProblem> trainingProblems(const Training& training, const Plan& plan)
{
    std::vector<TrainingProblem> problems;
    if (!training.settings.has("epochs") && !training.settings.has("steps"))
        problems.push_back({"epochs", "The run has no end. Give a number of epochs, of steps, or both."});
    if (training.optimizer.type() == "sgd" && training.optimizer.flag("nesterov") && training.optimizerSlots() == 0)
        problems.push_back({"optimizer.nesterov", "Nesterov needs a momentum above 0."});
    addScheduleProblems(training.learningRate, problems);
    addLossProblems(training, plan, problems);
    if (training.takesLogits())
        addActivationProblems(training, plan, problems);
    return problems;
}

void requireSound(const Training& training, const Plan& plan)
{
    plan.requireSound();
    if (const std::vector<TrainingProblem> problems = trainingProblems(training, plan); !problems.empty())
        throw InputError("training.{}: {}", problems.front().setting, problems.front().message);
}

} // namespace strata
