#include "exchange/hub/StoredWeights.h"

#include "core/Error.h"
#include "core/Text.h"
#include "data/formats/Unicode.h"
#include "exchange/hub/Config.h"

namespace strata::hub {

StoredWeights::StoredWeights(const std::vector<std::filesystem::path>& files, std::string source)
    : m_source(std::move(source))
{
    m_files.reserve(files.size());
    for (const std::filesystem::path& file : files) {
        for (const auto& [name, shape] : m_files.emplace_back(file).shapes()) {
            if (!m_entries.emplace(name, Entry{m_files.size() - 1, shape}).second)
                fail(fmt::format("Two of its files hold the tensor {}.", data::inQuotes(name)));
        }
    }
}

void StoredWeights::fail(const std::string& cause) const
{
    throw InputError("{}: {}", m_source, cause);
}

void StoredWeights::requireAllTaken() const
{
    std::vector<std::string> left;
    for (const auto& [name, stored] : m_entries) {
        if (!m_taken.contains(name))
            left.push_back(name);
    }
    if (!left.empty())
        fail(fmt::format("Its architecture, as Strata knows it, has no place for {}: {}. {}",
                         counted(std::ssize(left), "tensor"), data::someOf(left), wayThroughOnnx));
}

const StoredWeights::Entry& StoredWeights::entry(const std::string& name) const
{
    const auto found = m_entries.find(name);
    if (found == m_entries.end())
        fail(fmt::format(R"(Its weights lack the tensor "{}", which its architecture has. {})", name, wayThroughOnnx));
    return found->second;
}

StoredModule StoredModule::operator/(const std::string& name) const
{
    StoredModule inner = *this;
    inner.m_prefix += name + '.';
    return inner;
}

bool StoredModule::exists() const
{
    const auto first = m_weights->m_entries.lower_bound(m_prefix);
    return first != m_weights->m_entries.end() && first->first.starts_with(m_prefix);
}

std::vector<StoredModule> StoredModule::children(int fewest, int most) const
{
    std::vector<StoredModule> found;
    for (int number = 0; (*this / number).exists(); ++number)
        found.push_back(*this / number);
    if (std::ssize(found) < fewest || std::ssize(found) > most)
        fail(fmt::format(R"(Its weights have {} under "{}", where its architecture has {}. {})",
                         counted(std::ssize(found), "numbered module"), m_prefix,
                         std::ssize(found) < fewest ? "more" : "fewer", wayThroughOnnx));
    return found;
}

const Shape& StoredModule::shape(const std::string& tensor, std::size_t axes) const
{
    const Shape& stored = m_weights->entry(m_prefix + tensor).shape;
    if (stored.size() < axes || std::ranges::count(stored, 0) > 0)
        fail(fmt::format(R"(The tensor "{}{}" cannot have the shape [{}].)", m_prefix, tensor, formatShape(stored)));
    return stored;
}

TensorOrigin StoredModule::take(const std::string& tensor) const
{
    const std::string name = m_prefix + tensor;
    const SafetensorsReader* file = &m_weights->m_files[m_weights->entry(name).file];
    m_weights->m_taken.insert(name);
    return {name, [file, name] { return file->read(name); }};
}

} // namespace strata::hub
