#include "runs/store/Orders.h"

#include "core/Files.h"
#include "core/Parsing.h"
#include "core/ReadError.h"
#include "runs/store/Failure.h"
#include "runs/store/RunFolder.h"
#include "runs/store/RunLock.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>

namespace strata {
namespace {

namespace fs = std::filesystem;

/// In the order of Order::Kind.
constexpr std::array<std::string_view, 5> words{"rate", "save", "validate", "recalibrate", "stop"};
constexpr std::int64_t maxOrderBytes = 256;

bool isUsableRate(double rate)
{
    return std::isfinite(rate) && rate > 0;
}

std::string formatOrder(const Order& order)
{
    const std::string_view word = words.at(static_cast<std::size_t>(order.kind));
    return order.kind == Order::Kind::SetRate ? fmt::format("{} {}\n", word, order.rate) : fmt::format("{}\n", word);
}

Order readOrder(const fs::path& file)
{
    const std::string bytes = readFile(file, maxOrderBytes);
    std::string_view text = bytes;
    std::string_view line = withoutBlanks(takeUntil(text, '\n'));
    const auto* word = std::ranges::find(words, takeUntil(line, ' '));
    const Order order{.kind = static_cast<Order::Kind>(word == words.end() ? 0 : word - words.begin()),
                      .rate = parseNumber<double>(line).value_or(0)};
    const bool complete = order.kind == Order::Kind::SetRate ? isUsableRate(order.rate) : line.empty();
    if (word == words.end() || !complete || !text.empty())
        throw InputError("{} held no order, and was removed.", file.string());
    return order;
}

/// Names sort by time, and no two senders choose the same.
std::string newOrderName()
{
    static std::atomic<int> sent = 0;
    const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    return fmt::format("{:020}-{:06}-{}", now.count(), sent++, ::getpid());
}

} // namespace

void sendOrder(const fs::path& run, const Order& order)
{
    const RunFolder folder(run);
    if (!RunLock::isHeld(run))
        throw InputError("{} is not training: it has {}.", run.string(), stateName(folder.record().state));
    if (order.kind == Order::Kind::SetRate && !isUsableRate(order.rate))
        throw InputError("A learning rate must be a number above 0, not {}.", order.rate);
    try {
        fs::create_directory(run / ordersFolder);
        writeFileAtomically(run / ordersFolder / newOrderName(), formatOrder(order));
    } catch (const std::system_error& error) {
        throw InputError("{}", describeFailure(error));
    }
}

TakenOrders takeOrders(const fs::path& run)
{
    // The folder stays once it is made, since removing it would race with the next sender.
    std::vector<fs::path> files;
    std::error_code error;
    for (fs::directory_iterator entry(run / ordersFolder, error); !error && entry != end(entry);
         entry.increment(error)) {
        if (!entry->path().filename().string().starts_with('.')) // A draft.
            files.push_back(entry->path());
    }
    std::ranges::sort(files);

    TakenOrders taken;
    for (const fs::path& file : files) {
        try {
            const Order order = readOrder(file);
            if (fs::remove(file, error)) // One that cannot be removed would be obeyed at every step.
                taken.orders.push_back(order);
        } catch (const ReadError&) {
            continue; // It is tried again after the next step.
        } catch (const InputError& fault) {
            if (fs::remove(file, error))
                taken.faults.emplace_back(fault.what());
        }
    }
    return taken;
}

} // namespace strata
