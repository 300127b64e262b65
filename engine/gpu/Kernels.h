#pragma once

#include "gpu/Driver.h"
#include "gpu/Source.h"

#include <array>
#include <tuple>

namespace strata::gpu {

/// An operation whose scratch would be larger goes in several turns.
constexpr std::int64_t mostScratchFloats = 16 << 20;

Windows windowsOf(const Window& window, int channels, int groupChannels);

/// The arrays of a Summation. `second` is optional, and so is what the term does not read.
struct Summands {
    View x, other, table;
    View first, second;
};

/// Launches the kernels under gpu/kernels/, and shapes the work of those that several operations share.
class Kernels {
public:
    explicit Kernels(Driver& driver) : m_driver(&driver), m_partials(driver), m_products(driver) {}

    /// Whole numbers and enumerations arrive with 32 bits, and real numbers as float.
    template <typename... Values>
    void inGroups(std::string_view kernel, std::int64_t groups, const Values&... values)
    {
        std::apply([&](const auto&... held) { launch(kernel, groups, std::array{argument(held)...}); },
                   std::tuple{narrowed(values)...});
    }

    /// See ITEM() in Prelude.cl.
    template <typename... Values>
    void forEach(std::string_view kernel, std::int64_t count, const Values&... values)
    {
        inGroups(kernel, ceilDivide<std::int64_t>(count, GroupSize), count, values...);
    }

    /// See TEAM_ITEM(). Each item has `size` values.
    template <typename... Values>
    void inTeams(std::string_view kernel, std::int64_t count, std::int64_t size, const Values&... values)
    {
        const int team = teamFor(size);
        inGroups(kernel, ceilDivide<std::int64_t>(count, GroupSize / team), count, team, values...);
    }

    /// Works out the rows, and the settings that are left at 0.
    void sum(Summation summation, const Summands& arrays);
    /// Of every [rows, columns] matrix in `from`.
    void transpose(int rows, int columns, bool adds, View from, View to);
    /// Of whole matrices.
    void multiply(MatrixProduct product, View left, View right, View result);

private:
    template <typename Value>
    static auto narrowed(const Value& value)
    {
        if constexpr (std::is_floating_point_v<Value>)
            return static_cast<float>(value);
        else if constexpr (std::is_class_v<Value>)
            return value;
        else
            return static_cast<std::int32_t>(value);
    }

    static Argument argument(const View& array) { return {.array = array ? array : View()}; }
    static Argument argument(const auto& value) { return {.value = std::as_bytes(std::span(&value, 1))}; }
    static int teamFor(std::int64_t size);
    void launch(std::string_view kernel, std::int64_t groups, std::span<const Argument> arguments);

    Driver* m_driver;
    Scratch m_partials;
    Scratch m_products;
};

} // namespace strata::gpu
