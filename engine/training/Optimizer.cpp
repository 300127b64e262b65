#include "training/Optimizer.h"

#include <algorithm>
#include <cmath>

namespace strata {
namespace {

constexpr const char* meanPrefix = "optimizer/mean/";
constexpr const char* squarePrefix = "optimizer/square/";

Update ruleOf(const Settings& optimizer)
{
    Update update{.weightDecay = optimizer.number("weight_decay")};
    if (optimizer.type() == "sgd") {
        update.meanDecay = optimizer.number("momentum");
        update.nesterov = optimizer.flag("nesterov");
        return update;
    }
    update.epsilon = optimizer.number("epsilon");
    if (optimizer.type() == "rmsprop") {
        update.rule = Update::Rule::RmsProp;
        update.squareDecay = optimizer.number("decay");
        return update;
    }
    update.rule = optimizer.type() == "adamw" ? Update::Rule::AdamW : Update::Rule::Adam;
    update.meanDecay = optimizer.number("beta1");
    update.squareDecay = optimizer.number("beta2");
    return update;
}

} // namespace

Optimizer::Optimizer(Parameters& weights, const Training& training)
    : m_weights(&weights), m_backend(&weights.backend()), m_update(ruleOf(training.optimizer))
{
    if (training.settings.has("clip_norm"))
        m_clipNorm = training.settings.number("clip_norm");
    const std::int64_t size = weights.trainable().size;
    const bool keepsSquare = m_update.rule != Update::Rule::Sgd;
    const bool keepsMean = training.optimizerSlots() > static_cast<int>(keepsSquare);
    m_gradients = zeros(*m_backend, size);
    m_mean = zeros(*m_backend, keepsMean ? size : 0);
    m_square = zeros(*m_backend, keepsSquare ? size : 0);
    m_total = zeros(*m_backend, 1);
    groupParameters();
}

void Optimizer::groupParameters()
{
    for (int index = 0; index < std::ssize(m_weights->tensors()); ++index) {
        const PlannedTensor& tensor = m_weights->tensors()[index];
        if (tensor.kind != TensorKind::Trainable)
            continue;
        if (m_groups.empty() || m_groups.back().rateScale != tensor.rateScale)
            m_groups.push_back({.first = m_weights->part(gradients(), index).offset, .rateScale = tensor.rateScale});
        m_groups.back().size += aligned(tensor.count());
    }
}

float Optimizer::readTotal()
{
    float total = 0;
    m_backend->download(m_total->view(), {&total, 1});
    m_backend->fill(0, m_total->view());
    return total;
}

std::optional<double> Optimizer::addPenalty()
{
    bool any = false;
    for (int index = 0; index < std::ssize(m_weights->tensors()); ++index) {
        const PlannedTensor& tensor = m_weights->tensors()[index];
        if (tensor.l2 == 0 || tensor.kind != TensorKind::Trainable)
            continue;
        const View weight = m_weights->part(m_weights->all(), index);
        const View gradient = m_weights->part(gradients(), index);
        m_backend->addSquares(static_cast<float>(tensor.l2 / 2), weight, m_total->view());
        m_backend->combine(1, gradient, static_cast<float>(tensor.l2), weight, gradient);
        any = true;
    }
    return any ? std::optional<double>(readTotal()) : std::nullopt;
}

double Optimizer::clippingFactor()
{
    if (!m_clipNorm)
        return 1;
    m_backend->addSquares(1, gradients(), m_total->view());
    return std::min(*m_clipNorm / (std::sqrt(readTotal()) + 1e-6), 1.0);
}

std::optional<double> Optimizer::update(double rate, std::int64_t step)
{
    const std::optional<double> penalty = addPenalty();
    m_update.gradientFactor = clippingFactor();
    m_update.step = step;
    for (const ParameterGroup& group : m_groups) {
        const auto part = [&](View all) { return all ? all.slice(group.first, group.size) : all; };
        m_update.rate = rate * group.rateScale;
        m_backend->update(m_update, part(gradients()), part(m_mean->view()), part(m_square->view()),
                          part(m_weights->trainable()));
    }
    return penalty;
}

LentTensors Optimizer::lendState() const
{
    LentTensors state = m_weights->lend(meanPrefix, m_mean->view());
    state.merge(m_weights->lend(squarePrefix, m_square->view()));
    return state;
}

void Optimizer::restoreState(const Tensors& state)
{
    m_weights->restore(state, meanPrefix, m_mean->view());
    m_weights->restore(state, squarePrefix, m_square->view());
}

} // namespace strata
