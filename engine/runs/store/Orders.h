#pragma once

#include <filesystem>
#include <vector>

/// Steering a run. Orders travel as files in its folder, so they reach it from any process and any machine.
namespace strata {

/// Within a run's folder.
constexpr const char* ordersFolder = "orders";

struct Order {
    enum class Kind {
        /// The next step takes `rate`, and the schedule goes on from there in proportion.
        SetRate,
        Save,
        Validate,
        /// Measures the running statistics of every batch norm afresh, then validates.
        Recalibrate,
        /// Saves first.
        Stop,
    };

    Kind kind = Kind::Save;
    double rate = 0;

    bool operator==(const Order&) const = default;
};

/// The run obeys after its next step. Throws InputError if it is not training, or the order cannot be written.
void sendOrder(const std::filesystem::path& run, const Order& order);

struct TakenOrders {
    /// As they were sent.
    std::vector<Order> orders;
    /// A sentence for each file that held no order.
    std::vector<std::string> faults;
};

/// Removes what waits. With nothing there, it costs one system call.
TakenOrders takeOrders(const std::filesystem::path& run);

} // namespace strata
