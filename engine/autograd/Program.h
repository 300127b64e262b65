#pragma once

#include "autograd/MemoryPlan.h"
#include "compute/Backend.h"

#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <utility>

namespace strata {

/// Values that an instruction works on. Those of a Program's own arrays have no place until it is finished.
/// Converts from a View, for values that live elsewhere, such as weights.
class Slot {
public:
    Slot(View view = {}) : m_view(view) {}

    std::int64_t size() const { return m_view.size; }
    explicit operator bool() const { return size() > 0; }
    bool sharesArrayWith(Slot other) const { return m_array >= 0 && m_array == other.m_array; }

    /// Divides the values into `count` equal parts, and returns `inARow` of them from the one at `index`.
    Slot part(std::int64_t index, std::int64_t count, std::int64_t inARow = 1) const
    {
        Slot slot = *this;
        slot.m_view = m_view.slice(size() / count * index, size() / count * inARow);
        return slot;
    }

private:
    friend class Program;

    View m_view;
    int m_array = -1;
};

/// As an argument of an instruction, becomes a key that differs for each seed, step and stream.
struct NoiseKey {
    std::uint64_t stream = 0;
    /// See Noise::first.
    std::int64_t first = 0;
};

/// As an argument of an instruction, becomes the share of the way that a running statistic moves.
struct Momentum {
    float value = 0;
};

/// Calls of a Backend, recorded once and then replayed without allocating. Since every use of an array is recorded
/// with its call, arrays share memory by their lifetimes.
class Program {
public:
    /// What differs from one replay to the next.
    struct Replay {
        Backend* backend = nullptr;
        /// One for each of arenaBuffers().
        std::vector<View> arena;
        std::uint64_t seed = 0;
        std::int64_t step = 0;
        /// If it is set, every running statistic moves with this momentum rather than its own.
        std::optional<float> momentum;
        /// If there is one for each instruction, they are timed.
        std::span<double> seconds;
    };

    static constexpr int unlabelled = -1;

    Slot array(std::int64_t size);
    Slot zeros(std::int64_t size);
    /// An array that is stored in bf16, if the device can and only addInAnyPrecision() uses it, and always whole.
    Slot activations(std::int64_t size);
    /// An array as large as `original`, which it overwrites if the instruction that first uses it is the last to
    /// use `original`.
    Slot inPlaceOf(Slot original);

    /// Records a call such as add(&Backend::multiply, left, right, result), with Slots where it takes Views.
    template <typename Operation, typename... Arguments>
    void add(const Operation& operation, const Arguments&... arguments)
    {
        if (!m_idle)
            addEvenIfIdle(operation, arguments...);
    }

    /// The same for an operation that takes activations in bf16 too. See Backend::storesBf16().
    template <typename Operation, typename... Arguments>
    void addInAnyPrecision(const Operation& operation, const Arguments&... arguments)
    {
        if (!m_idle)
            append(true, operation, arguments...);
    }

    /// Instructions carry this label from now on, so that their time and memory can be traced to their source.
    void setLabel(int label) { m_label = label; }
    int label() const { return m_label; }
    int labelOf(int instruction) const { return m_labels[instruction]; }
    /// Recording more instructions than this throws std::length_error.
    void setLimit(int instructions) { m_limit = instructions; }

    /// Marks a point at which the caller reads or writes these itself, and returns it.
    int handOver(std::initializer_list<Slot> slots);
    int size() const { return static_cast<int>(m_instructions.size()); }

    /// Plans the arena for that device, or else for a plain one.
    void finish(const Backend* backend = nullptr);
    /// The arena is measured in floats.
    std::int64_t arenaSize() const { return m_memory.size(); }
    const std::vector<std::int64_t>& arenaBuffers() const { return m_memory.bufferSizes; }
    /// The floats that are written before a point of handOver() and read after it, by the label of their last reader.
    std::map<int, std::int64_t> keptAcross(int point) const;

    View resolve(Slot slot, const Replay& replay) const;
    /// Replays the instructions from `begin` up to `end`, calling `between`, if given, before each.
    void run(int begin, int end, const Replay& replay, const std::function<void()>& between) const;

protected:
    /// While it is idle, add() records nothing.
    void setIdle(bool idle) { m_idle = idle; }

    template <typename Operation, typename... Arguments>
    void addEvenIfIdle(const Operation& operation, const Arguments&... arguments)
    {
        append(false, operation, arguments...);
    }

private:
    template <typename Operation, typename... Arguments>
    void append([[maybe_unused]] bool takesBf16, const Operation& operation, const Arguments&... arguments)
    {
        (use(arguments, takesBf16), ...);
        labelInstruction();
        m_instructions.emplace_back([=](const Program& program, const Replay& replay) {
            std::invoke(operation, *replay.backend, program.resolve(arguments, replay)...);
        });
    }

    void use(Slot slot, bool takesBf16);
    void labelInstruction();
    static Noise resolve(NoiseKey key, const Replay& replay);
    static float resolve(Momentum momentum, const Replay& replay) { return replay.momentum.value_or(momentum.value); }

    template <template <typename> typename Several>
    void use(const Several<Slot>& several, bool takesBf16)
    {
        several.map([=, this](Slot slot) {
            use(slot, takesBf16);
            return slot;
        });
    }
    template <template <typename> typename Several>
    Several<View> resolve(const Several<Slot>& several, const Replay& replay) const
    {
        return several.map([&](Slot slot) { return resolve(slot, replay); });
    }

    template <typename Plain>
    static void use(const Plain&, bool)
    {
    }
    template <typename Plain>
    static const Plain& resolve(const Plain& value, const Replay&)
    {
        return value; // NOLINT(bugprone-return-const-ref-from-parameter): it lives in the instruction.
    }

    std::vector<std::function<void(const Program&, const Replay&)>> m_instructions;
    std::vector<int> m_labels;
    int m_label = unlabelled;
    int m_limit = std::numeric_limits<int>::max();
    bool m_idle = false;
    std::vector<Lifetime> m_arrays;
    /// For each array. Until finish(), this is whether it may still be.
    std::vector<bool> m_isBf16;
    /// For each array: whether activations() made it or what it replaces.
    std::vector<bool> m_holdsActivations;
    MemoryPlan m_memory;
};

/// How long `work` takes, with all that it asks of the device.
double secondsOf(Backend& backend, const std::function<void()>& work);

} // namespace strata
