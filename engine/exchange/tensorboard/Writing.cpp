#include "exchange/tensorboard/Writing.h"

#include "Events.pb.h"
#include "exchange/tensorboard/Folders.h"
#include "exchange/tensorboard/Records.h"

#include <fmt/core.h>

#include <chrono>
#include <numeric>

namespace strata::tensorboard {
namespace {

double now()
{
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

void append(std::string& bytes, wire::Event& event, std::int64_t step)
{
    event.set_wall_time(now());
    event.set_step(step);
    appendRecord(bytes, event.SerializeAsString());
}

wire::Value& addValue(wire::Event& event, std::string_view tag)
{
    wire::Value& value = *event.mutable_summary()->add_value();
    value.set_tag(std::string(tag));
    return value;
}

} // namespace

std::filesystem::path newEventFile(const std::filesystem::path& folder)
{
    std::filesystem::path timely =
        folder / fmt::format("events.out.tfevents.{:010}.strata", static_cast<std::int64_t>(now()));
    const std::vector<std::filesystem::path> earlier = eventFiles(folder);
    if (earlier.empty() || earlier.back() < timely)
        return timely;
    // Within one second, or on a machine whose clock is behind.
    const std::filesystem::path& last = earlier.back();
    const std::string ending = last.extension().string();
    const bool counts = ending.size() == 7 && ending.find_first_not_of("0123456789", 1) == std::string::npos;
    return fmt::format("{}.{:06}", (counts ? folder / last.stem() : last).string(),
                       counts ? std::stoi(ending.substr(1)) + 1 : 1);
}

void appendStart(std::string& bytes, std::int64_t firstStep)
{
    wire::Event version;
    version.set_file_version("brain.Event:2");
    append(bytes, version, 0);
    wire::Event start;
    start.mutable_session_log()->set_status(wire::SessionLog::START);
    append(bytes, start, firstStep);
}

void appendScalar(std::string& bytes, std::string_view tag, std::int64_t step, double value)
{
    wire::Event event;
    addValue(event, tag).set_simple_value(static_cast<float>(value));
    append(bytes, event, step);
}

void appendHistogram(std::string& bytes, std::string_view tag, std::int64_t step, const Histogram& histogram)
{
    if (histogram.counts.empty())
        return;
    wire::Event event;
    wire::Buckets& buckets = *addValue(event, tag).mutable_histogram();
    buckets.set_min(histogram.edges.front());
    buckets.set_max(histogram.edges.back());
    buckets.set_count(std::accumulate(histogram.counts.begin(), histogram.counts.end(), 0.0));
    buckets.set_sum(histogram.sum);
    buckets.set_sum_of_squares(histogram.sumOfSquares);
    buckets.mutable_upper_edge()->Add(histogram.edges.begin() + 1, histogram.edges.end());
    buckets.mutable_bucket()->Add(histogram.counts.begin(), histogram.counts.end());
    append(bytes, event, step);
}

} // namespace strata::tensorboard
