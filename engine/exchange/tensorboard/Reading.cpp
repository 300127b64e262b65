#include "exchange/tensorboard/Reading.h"

#include "Events.pb.h"
#include "core/Error.h"
#include "exchange/tensorboard/Folders.h"
#include "exchange/tensorboard/Records.h"

#include <cstring>
#include <optional>
#include <set>

namespace strata::tensorboard {
namespace {

/// A tensor holds its values either as raw bytes or in a list of their type.
template <typename Number>
std::optional<double> onlyValue(const std::string& content, const google::protobuf::RepeatedField<Number>& listed)
{
    Number number{};
    if (content.size() == sizeof number)
        std::memcpy(&number, content.data(), sizeof number);
    else if (content.empty() && listed.size() == 1)
        number = listed[0];
    else if (!content.empty() || !listed.empty())
        return std::nullopt;
    return static_cast<double>(number);
}

std::optional<double> numberIn(const wire::Tensor& tensor)
{
    if (!tensor.has_type())
        return std::nullopt;
    switch (tensor.type()) {
    case wire::Tensor::FLOAT: return onlyValue(tensor.content(), tensor.floats());
    case wire::Tensor::DOUBLE: return onlyValue(tensor.content(), tensor.doubles());
    case wire::Tensor::INT32: return onlyValue(tensor.content(), tensor.ints());
    case wire::Tensor::INT64: break;
    }
    return onlyValue(tensor.content(), tensor.longs());
}

std::string textOf(const wire::Hyperparameters::Setting& setting)
{
    if (setting.has_number())
        return fmt::format("{}", setting.number());
    return setting.has_flag() ? fmt::format("{}", setting.flag()) : setting.text();
}

class Collector {
public:
    Events take() { return std::move(m_events); }

    void read(const std::filesystem::path& file, const std::stop_token& stop)
    try {
        RecordReader reader(file);
        wire::Event event;
        for (std::string record; !stop.stop_requested() && reader.next(record);) {
            // TensorFlow frames its data sets in the same way, and almost any message parses as an empty event.
            if (!event.ParseFromString(record) ||
                !(event.has_wall_time() || event.has_file_version() || event.has_summary()))
                reader.reject();
            add(event, file);
        }
    } catch (const InputError& error) {
        m_events.faults.emplace_back(error.what());
    }

private:
    void add(const wire::Event& event, const std::filesystem::path& file)
    {
        constexpr double endOfTime = 1e11;
        if (event.wall_time() > 0 && event.wall_time() < (m_events.started > 0 ? m_events.started : endOfTime))
            m_events.started = event.wall_time();
        if (event.session_log().has_status())
            withdrawFrom(event.step());
        for (const wire::Value& value : event.summary().value()) {
            const wire::Plugin& plugin = value.metadata().plugin();
            if (plugin.name() == "hparams")
                addHyperparameters(plugin.content());
            if (plugin.name() == "scalars")
                m_scalarTags.insert(value.tag());
            if (const std::optional<double> number = scalarIn(value, file))
                m_events.scalars[value.tag()].push_back({event.step(), event.wall_time(), *number});
        }
    }

    std::optional<double> scalarIn(const wire::Value& value, const std::filesystem::path& file)
    {
        if (value.has_simple_value())
            return value.simple_value();
        if (!value.has_tensor() || !m_scalarTags.contains(value.tag()))
            return std::nullopt;
        const std::optional<double> number = numberIn(value.tensor());
        if (!number && m_faultyTags.insert(value.tag()).second)
            m_events.faults.push_back(
                fmt::format("{}: values of \"{}\" that are not one number of 32 or 64 bits are left out.",
                            file.string(), value.tag()));
        return number;
    }

    void withdrawFrom(std::int64_t step)
    {
        for (auto& [tag, events] : m_events.scalars)
            std::erase_if(events, [step](const ScalarEvent& event) { return event.step >= step; });
        std::erase_if(m_events.scalars, [](const auto& tagged) { return tagged.second.empty(); });
    }

    void addHyperparameters(const std::string& content)
    {
        if (wire::Hyperparameters parsed; parsed.ParseFromString(content)) {
            for (const wire::Hyperparameters::Entry& entry : parsed.session().entry())
                m_events.hyperparameters[entry.name()] = textOf(entry.setting());
        }
    }

    Events m_events;
    /// Only a tag's first value need name its plugin.
    std::set<std::string> m_scalarTags;
    std::set<std::string> m_faultyTags;
};

} // namespace

Events readEvents(const std::filesystem::path& folder, const std::stop_token& stop)
{
    Collector collector;
    for (const std::filesystem::path& file : eventFiles(folder))
        collector.read(file, stop);
    return collector.take();
}

} // namespace strata::tensorboard
